// No namespace hides the kernel's keyrings, which hold such things as Kerberos tickets. A new session keyring would not
// do either, since a process can link its account's other keyrings by number. So a sandbox refuses the calls themselves.
import { constants } from 'node:os';

/** `add_key`, `request_key` and `keyctl` have consecutive numbers. Each `arch` is an AUDIT_ARCH of linux/audit.h. */
const KEY_CALLS = {
  x86_64: { arch: 0xc000003e, first: 248 },
  i386: { arch: 0x40000003, first: 286 },
  aarch64: { arch: 0xc00000b7, first: 217 },
  arm: { arch: 0x40000028, first: 309 },
  ppc64le: { arch: 0xc0000015, first: 269 },
  riscv64: { arch: 0xc00000f3, first: 217 },
};

// Classic BPF, as in linux/filter.h and linux/seccomp.h.
type Instruction = [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number];
const [LOAD, AND, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x54, 0x15, 0x35, 0x06];
const [CALL_OFFSET, ARCH_OFFSET] = [0, 4];
const [ALLOW, FAIL, KILL] = [0x7fff0000, 0x00050000, 0x80000000];
/** The x32 calls are those of x86_64 with one more bit set. */
const WITHOUT_X32 = 0x3fffffff;

function rulesFor({ arch, first }: { arch: number; first: number }): Instruction[] {
  const rules: Instruction[] = [
    [LOAD, CALL_OFFSET],
    [AND, WITHOUT_X32],
    [IF_AT_LEAST, first, 0, 2],
    [IF_AT_LEAST, first + 3, 1, 0],
    [RETURN, FAIL | constants.errno.ENOSYS],
    [RETURN, ALLOW],
  ];
  return [[IF_EQUAL, arch, 0, rules.length], ...rules];
}

function encode([code, operand, skipIfTrue = 0, skipIfFalse = 0]: Instruction): Buffer {
  const bytes = Buffer.from([code, 0, skipIfTrue, skipIfFalse, 0, 0, 0, 0]);
  bytes.writeUInt32LE(operand, 4);
  return bytes;
}

/** For `bwrap --seccomp`. To a job the kernel seems to have no keyrings, and on another architecture nothing runs. */
export function keyringFilter(): Buffer {
  const program: Instruction[] = [[LOAD, ARCH_OFFSET], ...Object.values(KEY_CALLS).flatMap(rulesFor), [RETURN, KILL]];
  return Buffer.concat(program.map(encode));
}
