"""Usage: URL TOKEN IMAGE FOLDER. Works through py-tes, and writes what it saw to FOLDER/seen.json."""
import json
import sys

import tes

url, token, image, folder = sys.argv[1:]
client = tes.HTTPClient(url, token=token, timeout=60)

joined = client.create_task(
    tes.Task(
        name="join",
        inputs=[
            tes.Input(content="given, ", path="/in/first"),
            tes.Input(url=f"file://{folder}/second", path="/in/second"),
        ],
        outputs=[tes.Output(url=f"file://{folder}/results/joined", path="/out/joined")],
        resources=tes.Resources(cpu_cores=1, ram_gb=0.1, preemptible=False),
        executors=[
            tes.Executor(image, ["cat", "/in/first", "/in/second"], stdout="/out/joined"),
            tes.Executor(image, ["cat", "/etc/motd", "-"], stdin="/out/joined"),
        ],
    )
)
endless = client.create_task(tes.Task(executors=[tes.Executor(image, ["sh", "-c", "while :; do :; done"])]))
client.cancel_task(endless)
seen = {
    "service": client.get_service_info().name,
    "states": [client.wait(task).state for task in (joined, endless)],
    "stdout": client.get_task(joined, "FULL").logs[0].logs[1].stdout,
    "listed": [task.name for task in client.list_tasks("FULL").tasks],
}
with open(f"{folder}/seen.json", "w") as file:
    json.dump(seen, file)
