-- CreateTable
CREATE TABLE "Stretch" (
    "after" TIMESTAMP(3) NOT NULL,
    "until" TIMESTAMP(3) NOT NULL,
    "earliest" TIMESTAMP(3) NOT NULL,
    "sums" JSONB NOT NULL,

    CONSTRAINT "Stretch_pkey" PRIMARY KEY ("until")
);
