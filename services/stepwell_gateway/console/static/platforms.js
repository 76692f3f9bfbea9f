// Takes a launch's steps that need no choice, and tells a platform that its registration is done.
"use strict";

document.querySelector("form[data-forward]")?.submit();

document.querySelector("[data-close]")?.addEventListener("click", () => {
  (window.opener ?? window.parent).postMessage({ subject: "org.imsglobal.lti.close" }, "*");
});
