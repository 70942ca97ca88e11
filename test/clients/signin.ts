// Takes the official client from a bare 401, through discovery, registration and
// an authorization code, to a tool call. It knows nothing but the endpoint's URL.

import { type OAuthClientProvider, UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import type { OAuthClientInformationMixed, OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { runJob } from "./job.ts";

// Never called: the code is read off the redirect.
const callback = "http://127.0.0.1/callback";

/** Follows redirects with cookies, as the user's browser would, and returns the code. */
async function browse(start: URL): Promise<string> {
  const cookies = new Map<string, string>();
  let url = start;
  while (!url.href.startsWith(callback)) {
    const response = await fetch(url, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    for (const cookie of response.headers.getSetCookie()) {
      cookies.set(cookie.replace(/=.*/, ""), cookie.replace(/;.*/, ""));
    }
    const next = response.headers.get("location");
    if (!next) throw new Error(`${url.pathname} answered ${response.status}: ${await response.text()}`);
    url = new URL(next, url);
  }
  const code = url.searchParams.get("code");
  if (!code) throw new Error(`the provider refused: ${url.search}`);
  return code;
}

await runJob(async (job: { url: string; tool: string }) => {
  let registration: OAuthClientInformationMixed | undefined;
  let tokens: OAuthTokens | undefined;
  let verifier = "";
  let code = "";
  const authProvider: OAuthClientProvider = {
    redirectUrl: callback,
    clientMetadata: { redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => registration,
    saveClientInformation: (given) => void (registration = given),
    tokens: () => tokens,
    saveTokens: (given) => void (tokens = given),
    codeVerifier: () => verifier,
    saveCodeVerifier: (given) => void (verifier = given),
    redirectToAuthorization: async (url) => void (code = await browse(url)),
  };
  const newTransport = () => new StreamableHTTPClientTransport(new URL(job.url), { authProvider });
  const client = new Client({ name: "postern-tests", version: "1.0.0" });

  const bare = newTransport();
  const refusal: unknown = await client.connect(bare).catch((error: unknown) => error);
  if (!(refusal instanceof UnauthorizedError)) throw new Error("expected to be asked to sign in", { cause: refusal });
  await bare.finishAuth(code);

  await client.connect(newTransport());
  const result = await client.callTool({ name: job.tool, arguments: {} });
  await client.close();
  return { result, token: tokens?.access_token };
});
