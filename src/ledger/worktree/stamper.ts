// The Worker that helps to stamp the files of a large project.
import { serveJob } from "../../base/worker_job.ts";
import { takeStamps } from "./stamps.ts";

serveJob(takeStamps);
