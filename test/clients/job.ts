// Every script here reads its job as JSON on standard input and answers on standard output.

import { json } from "node:stream/consumers";

export async function runJob<Job, Answer>(work: (job: Job) => Promise<Answer>): Promise<void> {
  const job = (await json(process.stdin)) as Job;
  console.log(JSON.stringify(await work(job)));
}
