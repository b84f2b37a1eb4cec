import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export const client = { id: "weir", secret: "the secret of the test's client" };

// The library's own pages load fonts from elsewhere.
const question = `<!doctype html><title>Provider</title><link rel="icon" href="data:,">
  <a href="?answer=yes">Continue as Olga</a> <a href="?answer=no">Refuse</a>`;

/** An OpenID Connect provider that signs in whoever `claims` says, and insists on PKCE. */
export class IdentityProvider {
  issuer = "";
  /** Of the account that signs in next. */
  claims: { sub: string } & Record<string, unknown> = { sub: "account-1" };
  readonly #server = createServer();
  #handle?: (request: IncomingMessage, response: ServerResponse) => unknown;

  /** Weir needs the issuer before it has the port that the provider must know, so this is first. */
  async listen() {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    this.issuer = `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
    this.#server.on("request", (request, response) => this.#handle?.(request, response));
    await this.admit("http://127.0.0.1");
  }

  /** Registers the Weir at `origin` as its client. */
  async admit(origin: string) {
    const { Provider } = await import("oidc-provider");
    const provider = new Provider(this.issuer, {
      clients: [
        {
          client_id: client.id,
          client_secret: client.secret,
          redirect_uris: [`${origin}/api/auth/oidc/callback`],
        },
      ],
      jwks: { keys: [this.#key] },
      cookies: { keys: ["a key for the test's cookies"] },
      pkce: { required: () => true },
      features: { devInteractions: { enabled: false } },
      claims: {
        profile: ["name", "preferred_username"],
        email: ["email", "email_verified"],
        groups: ["groups"],
      },
      ttl: { AccessToken: 60, Grant: 60, IdToken: 60, Interaction: 60, Session: 60 },
      findAccount: (_, accountId) => ({
        accountId,
        claims: () => this.claims,
      }),
    });
    const callback = provider.callback();

    this.#handle = async (request, response) => {
      const { pathname, searchParams } = new URL(request.url ?? "", this.issuer);
      if (!pathname.startsWith("/interaction/")) return callback(request, response);
      const answer = searchParams.get("answer");
      if (!answer) return response.setHeader("Content-Type", "text/html").end(question);
      if (answer === "no") {
        return provider.interactionFinished(request, response, { error: "access_denied" });
      }
      const accountId = this.claims.sub;
      const grant = new provider.Grant({ accountId, clientId: client.id });
      grant.addOIDCScope("openid profile email groups");
      const result = { login: { accountId }, consent: { grantId: await grant.save() } };
      return provider.interactionFinished(request, response, result);
    };
  }

  readonly #key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({
    format: "jwk",
  });

  close() {
    this.#server.closeAllConnections();
    this.#server.close();
  }
}
