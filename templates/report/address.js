// The address holds the view, as in `#items?outcome=fail&item=baseline/dates-2&runs=B,A`.

class Address {
  /** Each part of the page that shows some of the parameters adds a function that reads them. */
  listeners = [];
  section = "";
  params = new URLSearchParams();

  start() {
    addEventListener("popstate", () => this.load());
    document.addEventListener("click", (event) => {
      const link = event.target.closest('a[href^="#"]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.goTo(link.getAttribute("href").slice(1));
    });
    this.load();
  }

  load() {
    const [section, ...query] = location.hash.slice(1).split("?");
    this.section = section;
    this.params = new URLSearchParams(query.join("?"));
    this.listeners.forEach((listener) => listener());
    // After a reload, Back or Forward, the browser restores the scroll position itself.
    if (!history.state?.visited) this.scroll();
    this.save();
  }

  /** Move to a section of the page, and keep the rest of the view. */
  goTo(section) {
    const newEntry = section !== this.section;
    this.section = section;
    this.save({ newEntry });
    const heading = byId(section)?.querySelector("h2");
    if (heading) set(heading, { tabIndex: -1 }).focus({ preventScroll: true });
    byId(section)?.scrollIntoView();
  }

  scroll() {
    const section = this.section && byId(this.section);
    if (section) (section.querySelector(".item[open]") ?? section).scrollIntoView();
  }

  /** Replace all values of the named parameters with these `[name, value]` pairs. */
  replace(names, pairs) {
    names.forEach((name) => this.params.delete(name));
    pairs.forEach(([name, value]) => this.params.append(name, value));
  }

  /** Write the address. Back returns from a `newEntry` to the view before it. */
  save({ newEntry = false } = {}) {
    const query = String(this.params).replace(/%2F|%2C|%3A/g, decodeURIComponent);
    const hash = this.section + (query && "?" + query);
    const url = location.href.split("#")[0] + (hash && "#" + hash);
    const method = newEntry && url !== location.href ? "pushState" : "replaceState";
    try {
      history[method]({ visited: true, theme: themeInHistory }, "", url);
    } catch {
      // A sandboxed frame may refuse. The page works without its address.
    }
  }
}

const address = new Address();
// Every script of the page has added its listener by now, and plotly.js has yet to be parsed.
queueMicrotask(() => address.start());
