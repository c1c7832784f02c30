// The frames of Phoenix channels, version 2.
import * as z from "zod/mini";
import { jsonOrUndefined } from "./shape.ts";

const Ref = z.nullable(z.string());
const Wire = z.tuple([Ref, Ref, z.string(), z.string(), z.record(z.string(), z.unknown())]);

export interface Frame {
  joinRef: string | null;
  ref: string | null;
  topic: string;
  event: string;
  payload: Record<string, unknown>;
}

export function encodeFrame({ joinRef, ref, topic, event, payload }: Frame): string {
  return JSON.stringify([joinRef, ref, topic, event, payload]);
}

/** Undefined for anything that is not a frame. */
export function decodeFrame(text: string): Frame | undefined {
  const { data } = Wire.safeParse(jsonOrUndefined(text));
  return data && { joinRef: data[0], ref: data[1], topic: data[2], event: data[3], payload: data[4] };
}

export function topicOf(machineId: string): string {
  return `computer:${machineId}`;
}
