import { testReferenceScripts } from "./support/tasks.ts";

testReferenceScripts("web");
