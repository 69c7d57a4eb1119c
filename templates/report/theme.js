// Light or dark. A choice lasts for every report in this browser, until it is switched back to the system's own.

function setUpTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("localStorage", "dark");
  const isDark = () => chosen ?? system.matches;
  function apply() {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    byId("theme").ariaPressed = isDark();
  }
  system.onchange = apply;
  byId("theme").onclick = () => {
    chosen = isDark() === system.matches ? !system.matches : null;
    keep("localStorage", "dark", chosen);
    apply();
  };
  apply();
}
