/** The buses' settings and the sockets that applications dial, inside the sandbox. */
export const BUS_FOLDER = "/tmp/.buses";

export const ACCESSIBILITY_ENVIRONMENT: Record<string, string> = {
  // With no bus there, dialling it fails at once and the application starts as usual.
  AT_SPI_BUS_ADDRESS: `unix:path=${BUS_FOLDER}/accessibility`,
  DBUS_SESSION_BUS_ADDRESS: `unix:path=${BUS_FOLDER}/session`,
  // Chromium, Firefox, Qt and GTK 2 each join only when told to.
  ACCESSIBILITY_ENABLED: "1",
  GNOME_ACCESSIBILITY: "1",
  QT_LINUX_ACCESSIBILITY_ALWAYS_ON: "1",
  GTK2_MODULES: "gail:atk-bridge",
  // Without its service, dconf undoes every change to an application's preferences.
  GSETTINGS_BACKEND: "memory",
  // With OpenGL in software, GTK 4 is slow to start and can be too busy ever to join the bus.
  GSK_RENDERER: "cairo",
};
