export {}; // SKELETON
