import { testReferenceScripts } from "./support/tasks.ts";

testReferenceScripts("terminal", "dialog");
