// Connects an official TypeScript client and makes the job's calls through its
// typed methods, so that the client's own checks of each reply apply.

import { fetchWithHost } from "./hostfetch.ts";
import { runJob } from "./job.ts";

interface Job {
  client: "1.x" | "2.x";
  url: string;
  token?: string;
  host?: string;
  headers?: Record<string, string>;
  /** 2.x only: "auto", or a revision to pin. */
  negotiate?: string;
  calls: Call[] | null;
}

interface Call {
  method: string;
  params?: object;
}

type Outcome = { result: unknown } | { error: string; code?: number };

const clientInfo = { name: "postern-tests", version: "1.0.0" };

const methods = {
  ping: "ping",
  "tools/list": "listTools",
  "tools/call": "callTool",
  "prompts/list": "listPrompts",
  "prompts/get": "getPrompt",
  "resources/list": "listResources",
  "resources/templates/list": "listResourceTemplates",
  "resources/read": "readResource",
  "completion/complete": "complete",
} as const;

type Caller = Record<(typeof methods)[keyof typeof methods], (params: never) => Promise<unknown>>;

function transportOptions(job: Job) {
  const headers = { ...job.headers, ...(job.token ? { Authorization: `Bearer ${job.token}` } : {}) };
  return { requestInit: { headers }, fetch: job.host ? fetchWithHost(job.host) : undefined };
}

async function connectV1(job: Job) {
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
  const client = new Client(clientInfo);
  const transport = new StreamableHTTPClientTransport(new URL(job.url), transportOptions(job));
  await client.connect(transport);
  return { client, transport };
}

async function connectV2(job: Job) {
  const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
  const mode = !job.negotiate ? "legacy" : job.negotiate === "auto" ? "auto" : { pin: job.negotiate };
  const client = new Client(clientInfo, { versionNegotiation: { mode } });
  const transport = new StreamableHTTPClientTransport(new URL(job.url), transportOptions(job));
  await client.connect(transport);
  return { client, transport };
}

async function attempt(client: Caller, call: Call): Promise<Outcome> {
  const method = methods[call.method as keyof typeof methods];
  if (!method) throw new Error(`the clients have no method for ${call.method}`);
  try {
    return { result: await client[method](call.params as never) };
  } catch (error) {
    const { code } = error as { code?: unknown };
    return { error: String(error), code: typeof code === "number" ? code : undefined };
  }
}

await runJob(async (job: Job) => {
  const { client, transport } = await (job.client === "2.x" ? connectV2(job) : connectV1(job));
  const outcomes: Outcome[] = [];
  for (const call of job.calls ?? []) outcomes.push(await attempt(client, call));
  const transcript = { protocolVersion: transport.protocolVersion, serverName: client.getServerVersion()?.name, outcomes };
  await client.close();
  return transcript;
});
