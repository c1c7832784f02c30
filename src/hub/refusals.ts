import { t, type TextValues } from "../base/language.ts";
import type { Refusal } from "../base/machine_protocol.ts";

/** The reasons that are the hub's own. A machine's are passed on as they come. */
export type HubReason =
  | "machine_offline"
  | "machine_revoked"
  | "link_lost"
  | "no_answer"
  | "invalid_answer"
  | "probe_refused"
  | "payload_too_large"
  | "request_id_taken"
  | "cancelled";

export function refusal(reason: HubReason, values?: TextValues): Refusal {
  return { reason, detail: t(`hub.refusal.${reason}`, values) };
}
