package cli

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/surrogate-operator/trainer"
)

const (
	redrawEvery = 100 * time.Millisecond
	barWidth    = 24
	eraseLine   = "\r\x1b[K"
)

// progress keeps one line up to date on a terminal. Elsewhere it writes only warnings.
type progress struct {
	cmd     *cobra.Command
	started time.Time
	stop    func()

	mutex sync.Mutex
	line  string
	shown bool
}

// startProgress returns a progress whose stop must be called before anything else is written.
func startProgress(cmd *cobra.Command) *progress {
	p := &progress{cmd: cmd, started: time.Now(), stop: func() {}}
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return p
	}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(redrawEvery); ; {
			select {
			case <-ticks:
				p.draw()
			case <-done:
				return
			}
		}
	})
	p.stop = func() {
		close(done)
		drawing.Wait()
		p.erase()
	}
	return p
}

func (p *progress) draw() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	fmt.Fprintf(p.cmd.ErrOrStderr(), "%s%s %.1f s", eraseLine, p.line, time.Since(p.started).Seconds())
	p.shown = true
}

func (p *progress) erase() {
	if p.shown {
		fmt.Fprint(p.cmd.ErrOrStderr(), eraseLine)
		p.shown = false
	}
}

func (p *progress) Progress(stage trainer.Stage, done, total int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.line = string(stage)
	if total > 0 {
		p.line += fmt.Sprintf(" [%-*s] %d/%d",
			barWidth, strings.Repeat("=", barWidth*min(done, total)/total), done, total)
	}
}

func (p *progress) Warn(message string) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.erase()
	warnf(p.cmd, "%s", message)
}
