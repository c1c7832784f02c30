import { testReferenceScripts } from "./support/tasks.ts";

testReferenceScripts("editor", "files");
