// What a desktop may send. It leaves out zero values, and whatever else it sends is ignored.
import * as z from "zod/mini";

const orElse = <Shape extends z.ZodMiniType>(shape: Shape, zero: z.output<Shape>): z.ZodMiniType<z.output<Shape>> =>
  z.pipe(z.nullish(shape), z.transform((value) => value ?? zero)) as z.ZodMiniType<z.output<Shape>>;

const Name = orElse(z.string().check(z.maxLength(256)), "");
const Text = orElse(z.string(), "");
const Session = orElse(z.int().check(z.nonnegative()), 0);

export const Incoming = z.discriminatedUnion("t", [
  z.object({ t: z.literal("welcome"), features: z.catch(z.array(z.string()), []) }),
  z.object({ t: z.literal("say"), chat: Name, text: Text }),
  z.object({ t: z.literal("cancel"), chat: Name }),
  z.object({ t: z.literal("command"), chat: Name, kind: Text, text: Text }),
  z.object({ t: z.literal("sessions") }),
  z.object({ t: z.literal("transcript"), session: Session }),
  z.object({ t: z.literal("forget"), session: Session, all: orElse(z.boolean(), false) }),
  z.object({ t: z.literal("rename"), session: Session, text: Text }),
  z.object({ t: z.literal("export"), session: Session, format: Name }),
  z.object({ t: z.literal("pty.open"), term: Name }),
  z.object({ t: z.literal("image"), digest: Name }),
]);

export type Incoming = z.infer<typeof Incoming>;
