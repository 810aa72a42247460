package access

import (
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/crypto/bcrypt"
	"golang.org/x/time/rate"
)

// Cookie is the name of the cookie that holds a session.
const Cookie = "tidemark_session"

// SessionLength is how long a login lasts, unless the server restarts.
const SessionLength = 12 * time.Hour

const (
	freeTries  = 5
	tryEvery   = 15 * time.Second // after those
	remembered = 10_000           // sessions, and names that were tried
)

// The ways in which a login fails.
var (
	ErrWrongPassword = errors.New("the name or the password is wrong")
	ErrTooManyTries  = errors.New("there were too many tries: wait 15 seconds")
)

type logins struct {
	once     sync.Once
	sessions *lru.Cache[string, session]
	tries    *lru.Cache[string, *rate.Limiter]
	hashing  sync.Mutex // one at a time, so that guesses cannot take all cores
}

type session struct {
	name, secret string // it ends when the config has another password
	until        time.Time
}

func (g *Guard) state() *logins {
	g.logins.once.Do(func() {
		g.logins.sessions, _ = lru.New[string, session](remembered)
		g.logins.tries, _ = lru.New[string, *rate.Limiter](remembered)
	})
	return &g.logins
}

func isHash(secret string) bool { return strings.HasPrefix(secret, "$2") }

// CheckPassword tells what is wrong with a password of the config, which may be a bcrypt hash.
func CheckPassword(secret string) error {
	if _, err := bcrypt.Cost([]byte(secret)); isHash(secret) && err != nil {
		return errors.New("a password that starts with $2 must be a whole bcrypt hash")
	}
	if len(secret) < 8 {
		return errors.New("a password needs at least 8 characters")
	}
	return nil
}

// Login returns the value of the Cookie for a new session.
func (g *Guard) Login(r *http.Request, name, password string) (string, error) {
	l, users := g.state(), g.Settings().Users
	peer, _, _ := net.SplitHostPort(r.RemoteAddr)
	key, i := peer+" "+name, slices.IndexFunc(users, func(a Account) bool { return a.Name == name })
	if i < 0 { // unknown names share a few entries, so that they cannot push the known ones out
		key = fmt.Sprint(peer, "#", crc32.ChecksumIEEE([]byte(name))%64)
	}
	tries := rate.NewLimiter(rate.Every(tryEvery), freeTries)
	if earlier, found, _ := l.tries.PeekOrAdd(key, tries); found {
		tries = earlier
	}
	if !tries.AllowN(g.Now(), 1) {
		return "", ErrTooManyTries
	}
	if len(users) == 0 {
		return "", ErrWrongPassword
	}
	secret := users[max(0, i)].Secret // an unknown name takes as long as a known one
	if !l.matches(secret, password) || i < 0 {
		return "", ErrWrongPassword
	}
	id := rand.Text()
	l.tries.Remove(key)
	l.sessions.Add(id, session{name, secret, g.Now().Add(SessionLength)})
	return id, nil
}

func (l *logins) matches(secret, password string) bool {
	if !isHash(secret) {
		return same(secret, password)
	}
	l.hashing.Lock()
	defer l.hashing.Unlock()
	return bcrypt.CompareHashAndPassword([]byte(secret), []byte(password)) == nil
}

// Logout ends a request's session.
func (g *Guard) Logout(r *http.Request) {
	for _, cookie := range r.CookiesNamed(Cookie) {
		g.state().sessions.Remove(cookie.Value)
	}
}

func (g *Guard) resume(r *http.Request, settings Settings) Identity {
	for _, cookie := range r.CookiesNamed(Cookie) {
		s, found := g.state().sessions.Get(cookie.Value)
		i := slices.IndexFunc(settings.Users, func(a Account) bool { return a.Name == s.name && a.Secret == s.secret })
		if found && i >= 0 && g.Now().Before(s.until) {
			return Identity{Name: s.name, Role: settings.Users[i].Role, LoggedIn: true}
		}
	}
	return Identity{}
}
