// The server writes times in UTC; readers see them in their own zone.
const clock = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const formats = {
  today: new Intl.DateTimeFormat("en-GB", clock),
  recent: new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", ...clock }),
  old: new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric", ...clock }),
};

export function localTime(text) {
  const moment = new Date(text);
  const now = new Date();
  if (moment.toDateString() === now.toDateString()) return formats.today.format(moment);
  return formats[moment.getFullYear() === now.getFullYear() ? "recent" : "old"].format(moment);
}
