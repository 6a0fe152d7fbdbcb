-- CreateTable
CREATE TABLE "Submission" (
    "id" SERIAL NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "idempotencyKey" TEXT,
    "specVersion" INTEGER NOT NULL,
    "spec" JSONB NOT NULL,
    "inputs" JSONB NOT NULL,
    "workflow" JSONB,
    "jobCount" INTEGER NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Submission_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "TesTask" (
    "submissionId" INTEGER NOT NULL,
    "ownerId" TEXT NOT NULL,
    "record" JSONB NOT NULL,

    CONSTRAINT "TesTask_pkey" PRIMARY KEY ("submissionId")
);

-- CreateTable
CREATE TABLE "Job" (
    "id" TEXT NOT NULL,
    "submissionId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "taskId" TEXT,
    "arrayIndex" INTEGER,
    "ownerId" TEXT NOT NULL,
    "state" TEXT NOT NULL,
    "reason" TEXT,
    "cause" TEXT,
    "exitCode" INTEGER,
    "resource" TEXT,
    "attemptCount" INTEGER NOT NULL DEFAULT 0,
    "progress" JSONB,
    "startedAt" TIMESTAMP(3),
    "endedAt" TIMESTAMP(3),

    CONSTRAINT "Job_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Task" (
    "id" TEXT NOT NULL,
    "submissionId" INTEGER NOT NULL,
    "position" INTEGER NOT NULL,
    "definition" JSONB NOT NULL,
    "fingerprint" TEXT NOT NULL,

    CONSTRAINT "Task_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Plan" (
    "id" SERIAL NOT NULL,
    "submissionId" INTEGER NOT NULL,
    "body" JSONB NOT NULL,

    CONSTRAINT "Plan_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Launch" (
    "token" TEXT NOT NULL,
    "loginId" INTEGER NOT NULL,
    "resource" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "details" JSONB NOT NULL,
    "scripts" JSONB NOT NULL,
    "project" TEXT,
    "queue" TEXT,
    "cpus" INTEGER NOT NULL DEFAULT 1,
    "gpus" INTEGER NOT NULL DEFAULT 0,
    "memoryBytes" BIGINT,
    "timeSeconds" INTEGER,

    CONSTRAINT "Launch_pkey" PRIMARY KEY ("token")
);

-- CreateTable
CREATE TABLE "Attempt" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "slot" INTEGER NOT NULL,
    "jobId" TEXT NOT NULL,
    "number" INTEGER NOT NULL,
    "phase" TEXT NOT NULL,
    "nativeId" TEXT,
    "node" TEXT,
    "held" BOOLEAN NOT NULL,
    "outcome" JSONB,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "startedAt" TIMESTAMP(3),
    "endedAt" TIMESTAMP(3),

    CONSTRAINT "Attempt_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Spent" (
    "id" TEXT NOT NULL,
    "loginId" INTEGER NOT NULL,
    "body" JSONB NOT NULL,

    CONSTRAINT "Spent_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AttemptFile" (
    "attemptId" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "size" BIGINT NOT NULL,
    "executable" BOOLEAN NOT NULL,
    "content" TEXT,

    CONSTRAINT "AttemptFile_pkey" PRIMARY KEY ("attemptId","role","path")
);

-- CreateTable
CREATE TABLE "Event" (
    "id" SERIAL NOT NULL,
    "submissionId" INTEGER NOT NULL,
    "jobId" TEXT,
    "at" TIMESTAMP(3) NOT NULL,
    "state" TEXT NOT NULL,
    "message" TEXT NOT NULL,

    CONSTRAINT "Event_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Command" (
    "id" SERIAL NOT NULL,
    "body" JSONB NOT NULL,

    CONSTRAINT "Command_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Upload" (
    "ownerId" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "size" BIGINT NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Upload_pkey" PRIMARY KEY ("ownerId","hash")
);

-- CreateTable
CREATE TABLE "Simulation" (
    "id" SERIAL NOT NULL,
    "ownerId" TEXT NOT NULL,
    "traceName" TEXT NOT NULL,
    "traceHash" TEXT NOT NULL,
    "plan" JSONB NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'queued',
    "progress" DOUBLE PRECISION NOT NULL DEFAULT 0,
    "error" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "reportedAt" TIMESTAMP(3) NOT NULL,
    "result" JSONB,

    CONSTRAINT "Simulation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Template" (
    "id" SERIAL NOT NULL,
    "ownerId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "description" TEXT,
    "parameters" TEXT NOT NULL,
    "job" TEXT NOT NULL,
    "inputs" JSONB NOT NULL,
    "shared" BOOLEAN NOT NULL,
    "version" INTEGER NOT NULL DEFAULT 1,
    "savedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Template_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Resource" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "config" JSONB NOT NULL,
    "drained" BOOLEAN NOT NULL DEFAULT false,
    "stoppedBy" TEXT,
    "hostKeys" JSONB NOT NULL,

    CONSTRAINT "Resource_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Login" (
    "id" SERIAL NOT NULL,
    "resourceId" INTEGER NOT NULL,
    "ownerId" TEXT NOT NULL,
    "config" JSONB NOT NULL,
    "ownKey" BOOLEAN NOT NULL,
    "sharing" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'connecting',
    "message" TEXT,
    "survey" JSONB,
    "surveyedAt" TIMESTAMP(3),
    "telescope" JSONB,
    "credentialHash" TEXT,
    "transient" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "Login_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "JoinToken" (
    "id" SERIAL NOT NULL,
    "hash" TEXT NOT NULL,
    "ownerId" TEXT NOT NULL,
    "terms" JSONB NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "JoinToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Grant" (
    "loginId" INTEGER NOT NULL,
    "userId" TEXT NOT NULL,

    CONSTRAINT "Grant_pkey" PRIMARY KEY ("loginId","userId")
);

-- CreateTable
CREATE TABLE "Sample" (
    "resource" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "cpus" INTEGER NOT NULL,
    "busyCpus" INTEGER NOT NULL,
    "waitingJobs" INTEGER NOT NULL,

    CONSTRAINT "Sample_pkey" PRIMARY KEY ("at","resource")
);

-- CreateTable
CREATE TABLE "ShareSample" (
    "at" TIMESTAMP(3) NOT NULL,
    "shares" JSONB NOT NULL,

    CONSTRAINT "ShareSample_pkey" PRIMARY KEY ("at")
);

-- CreateTable
CREATE TABLE "Forecast" (
    "resource" TEXT NOT NULL,
    "lessons" JSONB NOT NULL,

    CONSTRAINT "Forecast_pkey" PRIMARY KEY ("resource")
);

-- CreateTable
CREATE TABLE "Configuration" (
    "id" INTEGER NOT NULL,
    "file" JSONB NOT NULL,

    CONSTRAINT "Configuration_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "AuditEntry" (
    "id" SERIAL NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "by" TEXT NOT NULL,
    "action" TEXT NOT NULL,
    "details" TEXT NOT NULL,
    "error" TEXT,

    CONSTRAINT "AuditEntry_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Lease" (
    "id" INTEGER NOT NULL,
    "epoch" INTEGER NOT NULL,
    "url" TEXT NOT NULL,
    "secret" TEXT NOT NULL,
    "server" TEXT NOT NULL DEFAULT '',
    "host" TEXT NOT NULL DEFAULT '',

    CONSTRAINT "Lease_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Heartbeat" (
    "id" INTEGER NOT NULL,
    "beats" INTEGER NOT NULL,

    CONSTRAINT "Heartbeat_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Installation" (
    "id" INTEGER NOT NULL,
    "name" TEXT NOT NULL,

    CONSTRAINT "Installation_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "User" (
    "id" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "email" TEXT NOT NULL,
    "emailVerified" BOOLEAN NOT NULL,
    "image" TEXT,
    "role" TEXT NOT NULL DEFAULT 'user',
    "submits" BOOLEAN NOT NULL DEFAULT true,
    "disabled" BOOLEAN NOT NULL DEFAULT false,
    "mailed" TEXT NOT NULL DEFAULT 'failed,login,alarm',
    "noticesRead" INTEGER NOT NULL DEFAULT 0,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "User_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Notice" (
    "id" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "at" TIMESTAMP(3) NOT NULL,
    "kind" TEXT NOT NULL,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "trouble" TEXT,
    "mailAt" TIMESTAMP(3),
    "mailTries" INTEGER NOT NULL DEFAULT 0,
    "mailError" TEXT,

    CONSTRAINT "Notice_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Link" (
    "id" SERIAL NOT NULL,
    "hash" TEXT NOT NULL,
    "kind" TEXT NOT NULL,
    "userId" TEXT,
    "email" TEXT,
    "role" TEXT,
    "createdBy" TEXT,
    "expiresAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Link_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "ApiToken" (
    "id" SERIAL NOT NULL,
    "userId" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "start" TEXT NOT NULL,
    "scope" TEXT NOT NULL DEFAULT 'all',
    "createdAt" TIMESTAMP(3) NOT NULL,
    "expiresAt" TIMESTAMP(3),

    CONSTRAINT "ApiToken_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Session" (
    "id" TEXT NOT NULL,
    "token" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "ipAddress" TEXT,
    "userAgent" TEXT,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Session_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Account" (
    "id" TEXT NOT NULL,
    "accountId" TEXT NOT NULL,
    "providerId" TEXT NOT NULL,
    "userId" TEXT NOT NULL,
    "password" TEXT,
    "accessToken" TEXT,
    "refreshToken" TEXT,
    "idToken" TEXT,
    "accessTokenExpiresAt" TIMESTAMP(3),
    "refreshTokenExpiresAt" TIMESTAMP(3),
    "scope" TEXT,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Account_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Verification" (
    "id" TEXT NOT NULL,
    "identifier" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "expiresAt" TIMESTAMP(3) NOT NULL,
    "createdAt" TIMESTAMP(3) NOT NULL,
    "updatedAt" TIMESTAMP(3) NOT NULL,

    CONSTRAINT "Verification_pkey" PRIMARY KEY ("id")
);

-- CreateTable
CREATE TABLE "Pilot" (
    "token" TEXT NOT NULL,
    "record" JSONB NOT NULL,

    CONSTRAINT "Pilot_pkey" PRIMARY KEY ("token")
);

-- CreateIndex
CREATE INDEX "Submission_ownerId_id_idx" ON "Submission"("ownerId", "id");

-- CreateIndex
CREATE UNIQUE INDEX "Submission_ownerId_idempotencyKey_key" ON "Submission"("ownerId", "idempotencyKey");

-- CreateIndex
CREATE INDEX "TesTask_ownerId_submissionId_idx" ON "TesTask"("ownerId", "submissionId");

-- CreateIndex
CREATE INDEX "Job_state_submissionId_position_resource_idx" ON "Job"("state", "submissionId", "position", "resource");

-- CreateIndex
CREATE INDEX "Job_state_ownerId_submissionId_idx" ON "Job"("state", "ownerId", "submissionId");

-- CreateIndex
CREATE INDEX "Job_resource_submissionId_position_idx" ON "Job"("resource", "submissionId", "position");

-- CreateIndex
CREATE INDEX "Job_state_startedAt_submissionId_position_idx" ON "Job"("state", "startedAt", "submissionId", "position");

-- CreateIndex
CREATE INDEX "Job_state_endedAt_submissionId_position_idx" ON "Job"("state", "endedAt", "submissionId", "position");

-- CreateIndex
CREATE INDEX "Job_submissionId_startedAt_idx" ON "Job"("submissionId", "startedAt");

-- CreateIndex
CREATE INDEX "Job_submissionId_endedAt_idx" ON "Job"("submissionId", "endedAt");

-- CreateIndex
CREATE INDEX "Job_taskId_idx" ON "Job"("taskId");

-- CreateIndex
CREATE UNIQUE INDEX "Job_submissionId_position_key" ON "Job"("submissionId", "position");

-- CreateIndex
CREATE INDEX "Task_submissionId_position_idx" ON "Task"("submissionId", "position");

-- CreateIndex
CREATE INDEX "Task_fingerprint_idx" ON "Task"("fingerprint");

-- CreateIndex
CREATE INDEX "Plan_submissionId_idx" ON "Plan"("submissionId");

-- CreateIndex
CREATE INDEX "Attempt_token_idx" ON "Attempt"("token");

-- CreateIndex
CREATE INDEX "Attempt_phase_idx" ON "Attempt"("phase");

-- CreateIndex
CREATE INDEX "Attempt_endedAt_createdAt_idx" ON "Attempt"("endedAt", "createdAt");

-- CreateIndex
CREATE INDEX "Attempt_node_createdAt_idx" ON "Attempt"("node", "createdAt");

-- CreateIndex
CREATE UNIQUE INDEX "Attempt_jobId_number_key" ON "Attempt"("jobId", "number");

-- CreateIndex
CREATE INDEX "Event_submissionId_jobId_idx" ON "Event"("submissionId", "jobId");

-- CreateIndex
CREATE INDEX "Simulation_ownerId_idx" ON "Simulation"("ownerId");

-- CreateIndex
CREATE UNIQUE INDEX "Template_ownerId_name_key" ON "Template"("ownerId", "name");

-- CreateIndex
CREATE UNIQUE INDEX "Resource_name_key" ON "Resource"("name");

-- CreateIndex
CREATE UNIQUE INDEX "Login_credentialHash_key" ON "Login"("credentialHash");

-- CreateIndex
CREATE INDEX "Login_resourceId_idx" ON "Login"("resourceId");

-- CreateIndex
CREATE UNIQUE INDEX "JoinToken_hash_key" ON "JoinToken"("hash");

-- CreateIndex
CREATE INDEX "Sample_resource_at_idx" ON "Sample"("resource", "at");

-- CreateIndex
CREATE UNIQUE INDEX "User_email_key" ON "User"("email");

-- CreateIndex
CREATE INDEX "Notice_userId_id_idx" ON "Notice"("userId", "id");

-- CreateIndex
CREATE INDEX "Notice_mailAt_idx" ON "Notice"("mailAt");

-- CreateIndex
CREATE UNIQUE INDEX "Notice_trouble_userId_key" ON "Notice"("trouble", "userId");

-- CreateIndex
CREATE UNIQUE INDEX "Link_hash_key" ON "Link"("hash");

-- CreateIndex
CREATE UNIQUE INDEX "ApiToken_hash_key" ON "ApiToken"("hash");

-- CreateIndex
CREATE INDEX "ApiToken_userId_idx" ON "ApiToken"("userId");

-- CreateIndex
CREATE UNIQUE INDEX "Session_token_key" ON "Session"("token");

-- CreateIndex
CREATE INDEX "Session_userId_idx" ON "Session"("userId");

-- CreateIndex
CREATE INDEX "Account_userId_idx" ON "Account"("userId");

-- CreateIndex
CREATE INDEX "Verification_identifier_idx" ON "Verification"("identifier");

-- AddForeignKey
ALTER TABLE "Submission" ADD CONSTRAINT "Submission_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "TesTask" ADD CONSTRAINT "TesTask_submissionId_fkey" FOREIGN KEY ("submissionId") REFERENCES "Submission"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Job" ADD CONSTRAINT "Job_submissionId_fkey" FOREIGN KEY ("submissionId") REFERENCES "Submission"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attempt" ADD CONSTRAINT "Attempt_token_fkey" FOREIGN KEY ("token") REFERENCES "Launch"("token") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Attempt" ADD CONSTRAINT "Attempt_jobId_fkey" FOREIGN KEY ("jobId") REFERENCES "Job"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "AttemptFile" ADD CONSTRAINT "AttemptFile_attemptId_fkey" FOREIGN KEY ("attemptId") REFERENCES "Attempt"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Simulation" ADD CONSTRAINT "Simulation_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Template" ADD CONSTRAINT "Template_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Login" ADD CONSTRAINT "Login_resourceId_fkey" FOREIGN KEY ("resourceId") REFERENCES "Resource"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Login" ADD CONSTRAINT "Login_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "JoinToken" ADD CONSTRAINT "JoinToken_ownerId_fkey" FOREIGN KEY ("ownerId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Grant" ADD CONSTRAINT "Grant_loginId_fkey" FOREIGN KEY ("loginId") REFERENCES "Login"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Grant" ADD CONSTRAINT "Grant_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Notice" ADD CONSTRAINT "Notice_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "ApiToken" ADD CONSTRAINT "ApiToken_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Session" ADD CONSTRAINT "Session_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;

-- AddForeignKey
ALTER TABLE "Account" ADD CONSTRAINT "Account_userId_fkey" FOREIGN KEY ("userId") REFERENCES "User"("id") ON DELETE RESTRICT ON UPDATE CASCADE;
