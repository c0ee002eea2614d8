// Days and moments. Every view tells the time in the brain's zone, whatever the browser's is.

import { brain } from "./api.js";
import { h } from "./dom.js";

const DAY_MS = 86_400_000;

/** A day such as "2026-03-02" has no zone, so it is worked on as a midnight in UTC. */
export const dateOf = (day) => new Date(`${day}T00:00:00Z`);
export const dayOf = (date) => date.toISOString().slice(0, 10);
export const addDays = (day, count) => dayOf(new Date(dateOf(day).getTime() + count * DAY_MS));
export const daysBetween = (first, last) => Math.round((dateOf(last) - dateOf(first)) / DAY_MS);
export const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text ?? "") && !Number.isNaN(dateOf(text).getTime());

export const dayText = (day, style = { dateStyle: "medium" }) => dateOf(day).toLocaleDateString(undefined, { ...style, timeZone: "UTC" });
export const dated = (day, style) => h("time", { datetime: day }, dayText(day, style));

export const periodText = (first, last) =>
  new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" }).formatRange(dateOf(first), dateOf(last));

export const moment = (iso, style = { dateStyle: "medium", timeStyle: "short" }) =>
  h("time", { datetime: iso }, new Date(iso).toLocaleString(undefined, { ...style, timeZone: brain.timezone }));

export const today = () => new Date().toLocaleDateString("sv", { timeZone: brain.timezone });
