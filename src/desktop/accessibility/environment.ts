// SKELETON (a11y).
export const ACCESSIBILITY_ENVIRONMENT: Record<string, string> = {};
