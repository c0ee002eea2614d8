// Calls to the server, for the brain that the page's address names.

export const namespace = new URLSearchParams(location.search).get("namespace");

export class ApiError extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const setToken = (token) => sessionStorage.setItem("token", token);

async function call(method, route, params = {}, body = undefined) {
  const query = new URLSearchParams(
    Object.entries({ ...params, namespace }).filter(([, value]) => value != null && value !== ""),
  );
  const token = sessionStorage.getItem("token");
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  let reply;
  try {
    reply = await fetch(`/api/brain/${route}?${query}`, { method, headers, body: JSON.stringify(body) });
  } catch {
    throw new ApiError("The server does not answer. Is `brain serve` still running?", 0);
  }
  const answer = await reply.json().catch(() => null);
  if (reply.ok && answer) return answer;
  throw new ApiError(answer?.error ?? `The server's reply, with status ${reply.status}, cannot be read.`, reply.status);
}

export const get = (route, params) => call("GET", route, params);
export const post = (route, body = {}) => call("POST", route, {}, body);
export const remove = (route, params) => call("DELETE", route, params);

/** What the last `overview` said, such as the brain's time zone and folder. It is empty until one has answered. */
export const brain = {};
export const readOverview = async () => Object.assign(brain, await get("overview"));
