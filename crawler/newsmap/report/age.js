"use strict";

function duration(milliseconds) {
  const minutes = milliseconds / 60000;
  const [unit, size] = [["day", 1440], ["hour", 60]].find(([, size]) => minutes >= 2 * size) ?? ["minute", 1];
  const count = Math.round(minutes / size);
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}

// The page may be opened, or stay open, long after it was written.
function showAge() {
  for (const element of document.querySelectorAll("[data-since]")) {
    const age = Date.now() - Date.parse(element.dataset.since);
    element.textContent = age < 0 ? "" : element.dataset.before + (age < 60000 ? "just now" : `${duration(age)} ago`);
  }
  const old = document.getElementById("old");
  const written = Date.parse(old.dataset.written);
  old.hidden = Date.now() < (Date.parse(old.dataset.oldAt) || written + 3600000);
  old.firstElementChild.textContent = `This page is ${duration(Date.now() - written)} old`;
  document.body.classList.toggle("is-old", !old.hidden);
}

showAge();
setInterval(showAge, 30000);
document.addEventListener("visibilitychange", showAge);
