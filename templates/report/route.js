// The address holds the view, the filters, the order and what is open, so Back, a reload and bookmarks work.

const FILTERS = ["q", "project", "tag", "file", "phase", "verdict"];
const NOTHING_OPEN = { event: null, task: null };

function route() {
  const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "overview" };
}

function address({ view, ...parameters }) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value).sort()).toString();
  return `#${view}${query && "?"}${query}`;
}

const eventAddress = (ref) => address({ ...route(), ...NOTHING_OPEN, event: ref });
const taskAddress = (ref) => address({ ...route(), ...NOTHING_OPEN, task: ref });
const viewAddress = (view) => address({ ...route(), ...NOTHING_OPEN, view });
const timelineAddress = (filters) => address({ view: "timeline", ...filters });
