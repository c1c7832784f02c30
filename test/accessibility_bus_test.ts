// The D-Bus client, against a mock daemon that answers badly.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { Bus, BusLost, Refused } from "../src/desktop/accessibility/bus.ts";
import { Scratch } from "./support/scratch.ts";

const word = (value) => Buffer.from(new Uint32Array([value]).buffer);
const text = (value) => Buffer.concat([word(value.length), Buffer.from(`${value}\0`)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / 8) * 8);

function reply(serial, sender, signature, body) {
  const fields = Buffer.concat([
    Buffer.from("\x05\x01u\0"),
    word(serial),
    padded(Buffer.concat([Buffer.from("\x07\x01s\0"), text(sender)])),
    Buffer.from(`\x08\x01g\0${String.fromCharCode(signature.length)}${signature}\0`),
  ]);
  return Buffer.concat([
    Buffer.from("l\x02\0\x01"),
    word(body.length),
    word(1),
    word(fields.length),
    padded(fields),
    body,
  ]);
}

Deno.test("a bad answer fails its own call, and bad framing ends the connection", async () => {
  await using scratch = new Scratch();
  const path = `${scratch.dir}/bus`;
  using listener = Deno.listen({ transport: "unix", path });
  const opening = Bus.open(path, () => {});
  using daemon = await listener.accept();
  await daemon.read(new Uint8Array(1000));
  await daemon.write(
    Buffer.concat([Buffer.from("DATA\r\nOK 1f\r\n"), reply(1, "org.freedesktop.DBus", "s", text(":1.0"))]),
  );
  const bus = await opening;
  let serial = 1;
  function ask(signature, ...answers) {
    const call = bus.call({ peer: ":1.5", path: "/", interface: "a.b", member: "C", args: [] }, signature);
    serial++;
    daemon.write(Buffer.concat(answers.map((answer) => reply(serial, ...answer))));
    return call;
  }

  assert.equal(await ask("s", [":1.6", "s", text("another's")], [":1.5", "s", text("its own")]), "its own");
  await assert.rejects(ask("s", [":1.5", "u", word(7)]), Refused);
  await assert.rejects(ask("s", [":1.5", "s", word(0xfffffff0)]), Refused);
  await assert.rejects(ask("au", [":1.5", "au", Buffer.concat([word(0xfffffff0), word(1)])]), Refused);
  await assert.rejects(ask("v", [":1.5", "v", Buffer.concat([Buffer.from("\x03a()\0\0\0\0"), word(8)])]), Refused);
  assert.deepEqual(await ask("au", [":1.5", "au", Buffer.concat([word(8), word(1), word(2)])]), [1, 2]);

  const waiting = ask("s");
  await daemon.write(Buffer.concat([Buffer.from("l\x02\0\x01"), word(0xffffffff), word(1), word(0)]));
  await assert.rejects(waiting, BusLost);
});
