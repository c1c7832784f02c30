export function main(): void {} // SKELETON
