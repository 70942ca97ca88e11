import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { Readable } from "node:stream";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** A fetch for plain HTTP that sends the given Host header, which Node's own refuses to. */
export function fetchWithHost(host: string): Fetch {
  return async (url, init = {}) => {
    const outgoing = request(url, {
      method: init.method,
      headers: { ...Object.fromEntries(new Headers(init.headers)), host },
      signal: init.signal ?? undefined,
    });
    outgoing.end(init.body ?? undefined);
    const [incoming] = (await once(outgoing, "response")) as [IncomingMessage];
    outgoing.on("error", (error) => incoming.destroy(error));
    const headers = new Headers();
    for (const [name, values] of Object.entries(incoming.headersDistinct)) {
      for (const value of values ?? []) headers.append(name, value);
    }
    return new Response(Readable.toWeb(incoming) as ReadableStream, { status: incoming.statusCode, headers });
  };
}
