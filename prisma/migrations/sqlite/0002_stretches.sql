-- CreateTable
CREATE TABLE "Stretch" (
    "after" DATETIME NOT NULL,
    "until" DATETIME NOT NULL PRIMARY KEY,
    "earliest" DATETIME NOT NULL,
    "sums" JSONB NOT NULL
);
