package storeurl

import (
	"errors"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/firn/firn/internal/testkit/idtest"
)

func TestSentinelURL(t *testing.T) {
	u, err := parse("redis+sentinel://app:a%40b,c@h1:1,[::1],h3/my%2Fname/2?sentinel_password=s&read_timeout=7s")
	idtest.Check(t, err)
	c, err := sentinelConfig(u, u.Query())
	idtest.Check(t, err)
	if !slices.Equal(c.SentinelAddrs, []string{"h1:1", "[::1]:26379", "h3:26379"}) || c.MasterName != "my/name" || c.DB != 2 ||
		c.Username != "app" || c.Password != "a@b,c" || c.SentinelPassword != "s" || c.ReadTimeout != 7*time.Second || !c.ContextTimeoutEnabled {
		t.Errorf("got %+v", c)
	}
}

func TestClusterURL(t *testing.T) {
	u, err := parse("rediss+cluster://:pw@h1,[::1]:7001/0")
	idtest.Check(t, err)
	client, err := connectCluster(t.Context(), u, u.Query()) // which dials only for its first command
	idtest.Check(t, err)
	defer client.Close()
	c := client.(*redis.ClusterClient).Options()
	if !slices.Equal(c.Addrs, []string{"h1:6379", "[::1]:7001"}) || c.Password != "pw" || c.TLSConfig == nil || !c.ContextTimeoutEnabled {
		t.Errorf("got %+v", c)
	}
}

// Each is refused before anything is dialled.
func TestBadRedisURLs(t *testing.T) {
	for rawURL, want := range map[string]string{
		"redis+sentinel://127.0.0.1:1":           "must end with the name",
		"redis+sentinel://127.0.0.1:1/name/x":    "database number",
		"redis+sentinel://127.0.0.1:1/name?x=1":  "unexpected option: x",
		"redis+sentinel:///name":                 "host 1",
		"redis+cluster://127.0.0.1:1,":           "host 2",
		"redis+cluster://127.0.0.1:1, 127.0.0.1": "host 2",
		"redis+cluster://127.0.0.1:99999":        "host 1",
		"redis+cluster://::1":                    "brackets",
		"redis+cluster://127.0.0.1:1/3":          "only database 0",
		"redis+cluster://127.0.0.1:1?horizon=x":  "horizon",
		"redis://127.0.0.1,127.0.0.1:1":          "redis+cluster://",
		"rediss://127.0.0.1:1/mymaster":          "rediss+sentinel://",
	} {
		if _, err := Open(t.Context(), rawURL); !errors.Is(err, ErrURL) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", rawURL, err)
		}
	}
}

func TestCertifiedName(t *testing.T) {
	for _, test := range []struct{ addr, first, want string }{
		{"b.example:1", "a.example", "b.example"},
		{"192.0.2.2:1", "a.example", "a.example"},
		{"192.0.2.2:1", "192.0.2.1", "192.0.2.2"},
	} {
		if got := certifiedName(test.addr, test.first); got != test.want {
			t.Errorf("%v: %s", test, got)
		}
	}
}

// FuzzHostList puts any text, unescaped, in front of a password and among the hosts. It connects to nothing.
func FuzzHostList(f *testing.F) {
	for _, seed := range []string{"", "1/", "1?", "1#", "a@", "%zz", " ", "h:1,h", "[::1]:2", "\n"} {
		f.Add(seed, "h")
		f.Add("", seed)
	}
	f.Fuzz(func(t *testing.T, text, hosts string) {
		const secret = "hunter2"
		if strings.Contains(hosts, secret) {
			return
		}
		u, err := parse("redis+sentinel://user:" + text + secret + "@" + hosts + "/name")
		var addrs []string
		if err == nil {
			addrs, err = splitHosts(u.Host, "1")
		}
		if err == nil {
			_, err = sentinelConfig(u, u.Query())
		}
		if err != nil && (!errors.Is(err, ErrURL) || strings.Contains(err.Error(), secret)) {
			t.Fatal(err)
		}
		for _, addr := range addrs {
			if host, _, err := net.SplitHostPort(addr); err != nil || host == "" || strings.Contains(addr, secret) {
				t.Fatalf("the address %q: %v", addr, err)
			}
		}
	})
}
