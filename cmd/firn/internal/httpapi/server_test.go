package httpapi

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/firn/firn/clocksrc"
	"github.com/firn/firn/cmd/firn/internal/service"
	"github.com/firn/firn/cmd/firn/internal/storeurl"
	"github.com/firn/firn/engine"
	"github.com/firn/firn/engine/lease"
	"github.com/firn/firn/engine/serial"
	"github.com/firn/firn/internal/testkit/idtest"
	"github.com/firn/firn/layout"
)

var standard = layout.Must(layout.New(41, 10, 12))

// A fixture is a server on a real file store, with a segment "orders" and a serial "default".
type fixture struct {
	*Server
	t         *testing.T
	clock     *clocksrc.Manual
	generator *lease.Generator
	counters  service.Counters
	logged    strings.Builder
}

func newFixture(t *testing.T, access Access) *fixture {
	ctx := context.Background()
	b, err := storeurl.Open(ctx, "file://"+t.TempDir())
	idtest.Check(t, err)
	f := &fixture{t: t, counters: service.Counters{Store: b}}
	for kind, key := range map[service.Kind]string{service.Segment: "orders", service.Serial: service.DefaultKey} {
		source, err := f.counters.Create(ctx, kind, key, time.UTC, serial.WithPeriod(serial.Month), serial.WithWidth(2), serial.WithPrefix(`"`))
		idtest.Check(t, err)
		idtest.Check(t, source.Close())
	}
	f.clock, err = clocksrc.NewManual(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC))
	idtest.Check(t, err)
	f.generator, err = lease.Open(ctx, b.Leases, standard, lease.WithEngine(engine.WithClock(f.clock)))
	idtest.Check(t, err)
	f.Server = New(service.New(standard, f.counters), access, slog.New(slog.NewTextHandler(&f.logged, nil)))
	ids := f.service
	t.Cleanup(func() { ids.Close() })
	f.service.Use(f.generator)
	return f
}

// expect sends "METHOD TARGET" and headers as "Name: value", and checks what every answer must have.
func (f *fixture) expect(status int, body, request string, headers ...string) *httptest.ResponseRecorder {
	f.t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r := httptest.NewRequest(method, target, nil)
	r.Host = "127.0.0.1:8080"
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if r.Header.Add(name, value); name == "Host" {
			r.Host = value
		}
	}
	w := httptest.NewRecorder()
	f.ServeHTTP(w, r)
	if w.Code != status || !regexp.MustCompile(body).Match(w.Body.Bytes()) || w.Header().Get("Cache-Control") != "no-store" {
		f.t.Errorf("%s: got %d %v %.200q, want %d %s", request, w.Code, w.Header(), w.Body, status, body)
	}
	var failure struct{ Error string }
	if status >= 400 && (json.Unmarshal(w.Body.Bytes(), &failure) != nil || failure.Error == "") {
		f.t.Errorf("%s: %q is not a JSON error", request, w.Body)
	}
	if hasRetry := w.Header().Get("Retry-After") != ""; hasRetry != (status == http.StatusServiceUnavailable) {
		f.t.Errorf("%s: %d with headers %v", request, w.Code, w.Header())
	}
	return w
}

func TestAnswers(t *testing.T) {
	f := newFixture(t, Access{})
	for _, test := range [][]string{
		{`^\{"ids":\["\d{19}"\]\}\n$`, "GET /v1/ids"},
		{`^\{"ids":\["\d{19}","\d{19}"\]\}\n$`, "POST /v1/ids?n=2&kind=snowflake&"},
		{`^(\d{19}\n){3}$`, "GET /v1/ids?n=3", "Accept: text/plain"},
		{`^\d{19}\n$`, "GET /v1/ids", "Accept: application/json;q=0.5", "Accept: text/plain; charset=utf-8"},
		{`^\{`, "GET /v1/ids", "Accept: application/json, text/plain, */*"},
		{`^\{`, "GET /v1/ids", "Accept: text/plain;q=0"},
		{`\["[0-9A-Z]{13}"\]`, "GET /v1/ids?format=base32"},
		{`\["1","2"\]`, "GET /v1/ids?kind=segment&key=orders&n=2"},
		{`^3$`, "GET /api/segment/get/orders"},
		{`^0{15}4\n$`, "GET /v1/ids?kind=segment&key=%6Frders&format=hex", "Accept: text/plain"},
		{`^\{"ids":\["\\"\d+01"\]\}\n$`, "GET /v1/ids?kind=serial"},
		{`\["[0-9a-f]{8}-[0-9a-f]{4}-7`, "GET /v1/ids?kind=uuid7"},
		{`^\d{19}$`, "GET /api/snowflake/get/anything?ignored=1"},
		{`^\d{19}$`, "POST /api/snowflake/get/anything"},
		{`^5$`, "POST /api/segment/get/orders"},
		{`"id":"255"`, "GET /v1/ids/00000000000000ff?format=hex"},
		{`ok`, "GET /healthz"},
		{`ok`, "HEAD /readyz"},
	} {
		f.expect(http.StatusOK, test[0], test[1], test[2:]...)
	}

	var largest struct{ IDs []layout.ID }
	w := f.expect(http.StatusOK, "", "GET /v1/ids?n=10000")
	idtest.Check(t, json.Unmarshal(w.Body.Bytes(), &largest))
	if idtest.Increasing(t, largest.IDs); len(largest.IDs) != maxCount || w.Header().Get("Content-Length") != fmt.Sprint(w.Body.Len()) {
		t.Errorf("%d IDs, with headers %v", len(largest.IDs), w.Header())
	}
}

func TestBadInputIsNamedAndCreatesNothing(t *testing.T) {
	f := newFixture(t, Access{})
	for target, cause := range map[string]string{
		"/v1/ids?n=0": "1 to 10000", "/v1/ids?n=10001": "1 to 10000", "/v1/ids?n=-1": "1 to 10000", "/v1/ids?n=": "1 to 10000",
		"/v1/ids?n=1.5": "1 to 10000", "/v1/ids?n=1&n=2": "twice", "/v1/ids?count=5": "unknown parameter", "/v1/ids?n=%zz": "escape",
		"/v1/ids?n=1;kind=uuid4": "semicolon",
		"/v1/ids?kind=other":     "unknown kind", "/v1/ids?format=other": "format", "/v1/ids?key=a": "takes no key",
		"/v1/ids?kind=serial&format=hex": "no format", "/v1/ids?kind=autoinc": "needs PostgreSQL",
		"/v1/ids?kind=segment&key=new": "no segment counter", "/v1/ids?kind=serial&key=new": "no serial counter",
		"/v1/ids?kind=segment&key=a%0Ab": "bad name", "/v1/ids?kind=segment&key=" + strings.Repeat("a", 9000): "longer",
		"/api/segment/get/new": "no segment counter", "/api/segment/get/a%00": "bad name",
		"/v1/ids/12x": "12x", "/v1/ids/1?n=1": "unknown parameter",
	} {
		f.expect(http.StatusBadRequest, cause, "GET "+target)
	}
	f.expect(http.StatusNotFound, "no such path", "GET /v2/ids")
	f.expect(http.StatusMethodNotAllowed, "GET or POST", "DELETE /v1/ids")
	for _, body := range []io.Reader{strings.NewReader("n=5"), io.MultiReader(strings.NewReader("of unknown length"))} {
		w := httptest.NewRecorder()
		if f.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://localhost/v1/ids", body)); w.Code != http.StatusBadRequest {
			t.Errorf("a body got %d", w.Code)
		}
	}
	counters, err := f.counters.List(context.Background(), "")
	metrics := f.expect(http.StatusOK, "", "GET /metrics").Body.String()
	if len(counters) != 2 || err != nil || strings.Count(metrics, "\nfirn_ids_issued_total") != 1 {
		t.Errorf("counters %+v, %v\n%s", counters, err, metrics)
	}
}

func TestUnavailable(t *testing.T) {
	f := newFixture(t, Access{})
	expectDown := func(cause string) {
		t.Helper()
		for _, target := range []string{"/v1/ids?n=500", "/api/snowflake/get/a", "/readyz"} {
			f.expect(http.StatusServiceUnavailable, cause, "GET "+target)
		}
		f.expect(http.StatusOK, "ok", "GET /healthz")
		f.expect(http.StatusOK, "firn_layout_remaining_seconds [1-9]", "GET /metrics")
	}
	f.expect(http.StatusOK, "", "GET /v1/ids")
	f.clock.Advance(-15 * time.Second)
	expectDown("behind the last ID")
	if retry := f.expect(http.StatusServiceUnavailable, "", "GET /v1/ids").Header().Get("Retry-After"); retry != "10" {
		t.Errorf("Retry-After: %s", retry)
	}
	f.clock.Advance(10 * time.Second)
	f.expect(http.StatusOK, "ok", "GET /readyz")
	f.expect(http.StatusOK, `(?s)firn_clock_lead_seconds 5\n.*firn_clock_rollbacks_total 1\n.*firn_ids_issued_total\{kind="snowflake"\} 1\n`+
		`.*firn_lease_remaining_seconds 65\n.*firn_tick_waits_total 0\n`, "GET /metrics")

	f.expect(http.StatusServiceUnavailable, "full", "GET /v1/ids?kind=serial&n=100")
	f.service.Use(failing{f.generator})
	if w := f.expect(http.StatusServiceUnavailable, "no lease", "GET /v1/ids?n=500"); strings.Contains(w.Body.String(), "10.0.0.1") {
		t.Errorf("the store's address is in %s", w.Body)
	}
	f.Server = New(service.New(standard, f.counters), Access{}, slog.New(slog.DiscardHandler))
	expectDown("waiting for its lease")
	if lines := strings.Count(f.logged.String(), "\n"); lines < 1 || lines > 2 {
		t.Errorf("the log:\n%s", &f.logged)
	}
}

// failing loses its lease in the middle of a batch.
type failing struct{ service.Generator }

func (f failing) Fill(dst []layout.ID) (int, error) {
	n, _ := f.Generator.Fill(dst[:len(dst)/2])
	return n, errors.Join(lease.ErrNoLease, errors.New("no answer from 10.0.0.1"))
}

func TestToken(t *testing.T) {
	f := newFixture(t, Access{Token: "s3cret"})
	for _, target := range []string{"/v1/ids", "/v1/ids/1", "/api/snowflake/get/a", "/api/segment/get/orders", "/metrics"} {
		for _, wrong := range []string{"", "s3cret", "Bearer ", "Bearer s3cre", "Bearer s3cret2", "Basic s3cret"} {
			f.expect(http.StatusUnauthorized, "Bearer", "GET "+target, "Authorization: "+wrong)
		}
		f.expect(http.StatusOK, "", "GET "+target, "Authorization: bearer s3cret")
	}
	f.expect(http.StatusOK, "ok", "GET /healthz")
	f.expect(http.StatusOK, "ok", "GET /readyz")
}

func FuzzQuery(f *testing.F) {
	f.Add("n=5&kind=segment&key=a+%62&format=hex")
	f.Add("n=1&n=2;&%zz")
	f.Fuzz(func(t *testing.T, raw string) {
		q, err := parseQuery(raw, issueParameters)
		if err != nil {
			return
		}
		want, err := url.ParseQuery(raw)
		count, _ := strconv.Atoi(cmp.Or(want.Get("n"), "1"))
		if err != nil || q.Count != count || count < 1 || count > maxCount || q.Key != want.Get("key") ||
			string(q.Kind) != cmp.Or(want.Get("kind"), "snowflake") || q.Format.String() != cmp.Or(want.Get("format"), "decimal") {
			t.Fatalf("%q gave %+v; the standard library gives %v, %v", raw, q, want, err)
		}
	})
}
