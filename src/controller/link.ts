// The link Worker. It reads all that a server says, and can reach nothing but that server.
import { serveJob } from "../base/worker_job.ts";
import { keepChannel } from "./link/channel.ts";
import { requestPairing } from "./link/pairing.ts";
import type { LinkJob } from "./link_messages.ts";

serveJob<LinkJob>((job, monitor) => job.kind === "pair" ? requestPairing(job, monitor) : keepChannel(job, monitor));
