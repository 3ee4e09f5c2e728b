// Prints, as JSON, the errors that Khronos' validator finds in each GLB named on the command line.
import { readFileSync } from "node:fs";
import validator from "gltf-validator";

const reports = [];
for (const file of process.argv.slice(2)) {
  const report = await validator.validateBytes(new Uint8Array(readFileSync(file)), { maxIssues: 0 });
  reports.push(report.issues.messages.filter((message) => message.severity === 0).slice(0, 5));
}
console.log(JSON.stringify(reports));
