package store

import (
	"context"
	"crypto/rand"
	mathrand "math/rand/v2"
	"path"
	"slices"
	"time"

	"github.com/minio/minio-go/v7"
)

// A store with no conditional writes can still exclude a second writer, if its listings show what has
// been written. Each writer stores a lock object of its own and then lists the locks of the key. Of two
// that overlap, the later to store its lock sees the other's, so at most one finds itself alone.

const (
	// lockLease is how long, by the store's clock, the lock of a writer that has died holds up the others.
	lockLease = time.Minute
	// lockHold is how long a living one goes on, which leaves its last request time to land.
	lockHold = lockLease / 2
	// A writer that meets another waits for a random part of a time that doubles
	// from the first pause to the last, and gives up after lockPatience.
	firstLockPause, lastLockPause = 100 * time.Millisecond, 2 * time.Second
	lockPatience                  = 20 * time.Second
)

// whileLocked calls write if the condition holds, and keeps other conditional writers of the key out meanwhile.
func (b *bucket) whileLocked(ctx context.Context, key string, when Condition, write func(context.Context) error) error {
	deadline := time.Now().Add(lockPatience)
	for window := firstLockPause; time.Now().Before(deadline); window = min(2*window, lastLockPause) {
		if alone, err := b.tryLocked(ctx, key, when, write); alone || err != nil {
			return err
		}
		pause(ctx, mathrand.N(window))
		if err := when.check(ctx, b, key); err != nil {
			return err
		}
	}
	return errorf(Unavailable, "cannot write %s: another writer has locked it; if that one has died, or its keys "+
		"may not delete, the lock lapses within %v", b.URL(key), lockLease)
}

func (b *bucket) tryLocked(
	ctx context.Context, key string, when Condition, write func(context.Context) error,
) (alone bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, lockHold)
	defer cancel()
	folder, name := path.Split(key)
	prefix := folder + internalPrefix + "lock-" + name + "~"
	own := prefix + rand.Text()
	stored, err := b.send(ctx, own, []byte("A write is under way.\n"), Condition{}, locking)
	release := true
	defer func() {
		if release {
			b.tidy(ctx, own, stored.VersionID)
		}
	}()
	if err != nil {
		return false, b.explain("write", key, err)
	}
	locks, err := b.startingWith(ctx, prefix)
	if err != nil {
		return false, b.explain("list the locks of", key, err)
	}
	i := slices.IndexFunc(locks, func(lock minio.ObjectInfo) bool { return lock.Key == own })
	if i < 0 {
		return false,
			errorf(Unavailable, "cannot write %s safely: the store has no conditional writes, and its listings "+
				"lag behind its writes; keep the artifacts in a store that has one or the other", b.URL(key))
	}
	for _, other := range locks {
		if locks[i].LastModified.Sub(other.LastModified) > lockLease {
			b.tidy(ctx, other.Key, "")
		} else if other.Key != own {
			return false, nil
		}
	}
	if err := when.check(ctx, b, key); err != nil {
		return true, err
	}
	err = write(ctx)
	release = ReasonOf(err) != Unavailable // A write that got no answer may yet land.
	return true, err
}
