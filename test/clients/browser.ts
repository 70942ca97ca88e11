// Makes requests from pages in headless Chromium, which enforces CORS.

import { chromium } from "playwright-core";
import { runJob } from "./job.ts";

interface Job {
  executable: string;
  /** The loopback host:port that serves a page for every origin. */
  pages: string;
  fetches: { origin: string; url: string; headers: Record<string, string> | null; body: string }[];
}

await runJob(async (job: Job) => {
  const rules = job.fetches.map(({ origin }) => `MAP ${new URL(origin).hostname} ${job.pages}`);
  const browser = await chromium.launch({
    executablePath: job.executable,
    args: ["--no-proxy-server", `--host-resolver-rules=${rules.join(",")},MAP * ~NOTFOUND,EXCLUDE 127.0.0.1`],
  });
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  const outcomes = [];
  for (const request of job.fetches) {
    await page.goto(request.origin);
    outcomes.push(
      await page.evaluate(async ({ url, headers, body }) => {
        try {
          const response = await fetch(url, { method: "POST", credentials: "include", headers: headers ?? {}, body });
          return { status: response.status, headers: Object.fromEntries(response.headers), body: await response.text() };
        } catch {
          return { blocked: true };
        }
      }, request),
    );
  }
  await browser.close();
  return outcomes;
});
