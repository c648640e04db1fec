//go:build system

package report

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"example.com/surrogate-operator/api/recipe"
)

// faults lists what a reader would see to be wrong with the page.
const faults = `(() => {
	const found = [], box = e => e.getBoundingClientRect();
	if (document.documentElement.scrollWidth > innerWidth) found.push('the page scrolls sideways');
	if (box(document.querySelector('#verdict h2')).bottom > innerHeight) found.push('the verdict is below the fold');
	if (document.querySelector('img, b, script')) found.push('a name became markup');
	if (document.querySelectorAll('svg').length < 12) found.push('plots are missing');
	for (const svg of document.querySelectorAll('svg')) {
		const outer = box(svg), labels = [...svg.querySelectorAll('text')];
		if (outer.width < 120 || outer.height < 60) found.push('a plot is too small to read');
		labels.forEach((label, i) => {
			const a = box(label), slack = 4;
			if (a.left < outer.left - slack || a.right > outer.right + slack) found.push(label.textContent + ' leaves its plot');
			for (const other of labels.slice(0, i)) {
				const b = box(other);
				if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
					Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > slack)
					found.push(label.textContent + ' overlaps ' + other.textContent);
			}
		});
	}
	return found;
})()`

func TestSystemThePageInChromium(t *testing.T) {
	page := write(t, awkward(), Options{Name: markup, Targets: recipe.Targets{Target: 0.01}})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_,
			_ = io.WriteString(w, page)
	}))
	defer server.Close()
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	// The defaults turn off background networking, and the sandbox only for root.
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(browser), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()

	var requests atomic.Int32
	err = chromedp.Listen(ctx, func(event any) {
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				requests.Add(1)
			}
		case *log.EventEntryAdded:
			t.Errorf("the console says: %s", e.Entry.Text)
		}
	})
	if err := errors.Join(err, chromedp.Do(ctx, chromedp.Navigate(server.URL))); err != nil {
		t.Fatal(err)
	}
	for _, name := range []chromedp.CSS{"h1", ".outputs a"} {
		if text, err := chromedp.Run(ctx, chromedp.TextContent(name)); text != markup {
			t.Errorf("%s reads %q, %v", name, text, err)
		}
	}
	if requests.Load() != 1 {
		t.Errorf("the browser made %d requests", requests.Load())
	}
	for _, width := range []int64{1280, 800, 390} {
		if err := chromedp.Do(ctx, chromedp.EmulateViewport(width, 800)); err != nil {
			t.Fatal(err)
		}
		if found, err := chromedp.Run(ctx, chromedp.Evaluate[[]string](faults)); err != nil || len(found) > 0 {
			t.Errorf("at a width of %d: %q, %v", width, found, err)
		}
	}
}
