// The address holds the view, the filters and the open event, so Back and bookmarks work.

const FILTERS = ["q", "tag", "file", "phase", "verdict"];

function route() {
  const [view, query] = location.hash.slice(1).split("?");
  return { ...Object.fromEntries(new URLSearchParams(query)), view: view || "overview" };
}

function address({ view, ...parameters }) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#${view}${query && "?"}${query}`;
}

const eventAddress = (ref) => address({ ...route(), event: ref });
const timelineAddress = (filters) => address({ view: "timeline", ...filters });
