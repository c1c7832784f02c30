// A bundle of its own: the library is large, and is needed once in a hub's life.
import "reflect-metadata";
import { PemConverter, SubjectAlternativeNameExtension, X509CertificateGenerator } from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };

/** A self-signed certificate and its key, as one PEM text. It is trusted by its pin, so it does not expire. */
export async function makeCertificate(hosts: string[]): Promise<string> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const names = hosts.map((value) => ({ type: /^[\d.]+$|:/.test(value) ? "ip" as const : "dns" as const, value }));
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=Warrant hub",
    keys,
    signingAlgorithm: ALGORITHM,
    notBefore: new Date(0),
    notAfter: new Date("9999-12-31T23:59:59Z"),
    extensions: [new SubjectAlternativeNameExtension(names)],
  });
  const key = PemConverter.encode(await crypto.subtle.exportKey("pkcs8", keys.privateKey), "PRIVATE KEY");
  return `${certificate.toString("pem")}\n${key}\n`;
}
