// All that a view shows is named in its address, so that it can be bookmarked and Back works.

const QUOTE_LETTERS = 1200;

export function current() {
  const [view, query] = location.hash.replace(/^#\/?/, "").split(/\?(.*)/s);
  return { view, params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The day that the "as of" control is set to, if any. */
export const asOf = () => current().params.asOf;

/** The address of a view. The "as of" day goes along from view to view. */
export function link(view, params = {}) {
  const query = String(new URLSearchParams(Object.entries({ asOf: asOf(), ...params }).filter(([, value]) => value)));
  return `#/${view}${query && `?${query}`}`;
}

/** This view's address with some values changed. A list goes back to its first page. */
export const changed = (params) => link(current().view, { ...current().params, page: null, ...params });

export function go(address) {
  if (address === location.hash) dispatchEvent(new Event("hashchange"));
  else location.hash = address;
}

/** The reader, at some words. They are in the address, so that it still finds them after the source is edited. */
export const toWords = (id, chunk, quote) => link("source", { id, chunk, quote: quote?.trim().slice(0, QUOTE_LETTERS) });
export const toPage = (id) => link("page", { id });
