package httpapi

import (
	"io"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/firn/firn/cmd/firn/internal/service"
)

// A Server answers requests for a service's IDs.
type Server struct {
	service    *service.Service
	access     Access
	log        *slog.Logger
	mux        *http.ServeMux
	metrics    *metrics
	lastLogged atomic.Int64
	// crowded is true while a client waits for another's connection to close.
	crowded atomic.Bool
	// The batches of counters are apart, so that those which wait for a store hold up no others.
	localBatches, counterBatches *batches
}

// A route is one path. Its handler writes a reply or returns an error, not both.
type route struct {
	path    string
	methods []string
	public  bool
	handle  func(http.ResponseWriter, *http.Request) error
}

func (s *Server) routes() []route {
	get, getOrPost := []string{http.MethodGet}, []string{http.MethodGet, http.MethodPost}
	return []route{
		{path: "/v1/ids", methods: getOrPost, handle: s.issue},
		{path: "/v1/ids/{id}", methods: get, handle: s.decode},
		{path: "/api/snowflake/get/{key}", methods: getOrPost, handle: s.leaf(service.Snowflake)},
		{path: "/api/segment/get/{key}", methods: getOrPost, handle: s.leaf(service.Segment)},
		{path: "/healthz", methods: get, public: true, handle: s.healthz},
		{path: "/readyz", methods: get, public: true, handle: s.readyz},
		{path: "/metrics", methods: get, handle: s.metrics.serve},
	}
}

// New returns a server.
func New(ids *service.Service, access Access, log *slog.Logger) *Server {
	s := &Server{service: ids, access: access, log: log, mux: http.NewServeMux(), metrics: newMetrics(ids)}
	s.localBatches, s.counterBatches = newBatches(), newBatches()
	for _, r := range s.routes() {
		s.handle(r.path, r.path, func(w http.ResponseWriter, req *http.Request) error { return s.serveRoute(r, w, req) })
	}
	s.handle("/", "other", func(http.ResponseWriter, *http.Request) error {
		return refuse(http.StatusNotFound, "no such path; IDs are at /v1/ids")
	})
	return s
}

// handle serves the pattern, answers for the errors of serve, and counts each request under the label.
func (s *Server) handle(pattern, label string, serve func(http.ResponseWriter, *http.Request) error) {
	record := s.metrics.recorder(label)
	s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
		status, start := http.StatusOK, time.Now()
		if err := serve(w, r); err != nil {
			status = s.fail(w, err)
		}
		// A client that has given up is not the server's failure. This is nginx's code for it.
		const statusClientLeft = 499
		if status == http.StatusServiceUnavailable && r.Context().Err() != nil {
			status = statusClientLeft
		}
		record(status, time.Since(start))
	})
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header()["Cache-Control"] = noStore // a cache that replayed an answer would hand out its IDs twice
	if s.crowded.Load() {
		w.Header().Set("Connection", "close")
	}
	s.mux.ServeHTTP(w, r)
}

func (s *Server) serveRoute(route route, w http.ResponseWriter, r *http.Request) error {
	if !route.public {
		if err := s.access.admit(w, r); err != nil {
			return err
		}
	}
	if !slices.Contains(route.methods, r.Method) && (r.Method != http.MethodHead || !route.public) {
		w.Header().Set("Allow", strings.Join(route.methods, ", "))
		return refuse(http.StatusMethodNotAllowed, "use "+strings.Join(route.methods, " or "))
	}
	if hasBody(r) {
		w.Header().Set("Connection", "close") // so that the body need not be read
		return refuse(http.StatusBadRequest, "the request has a body; parameters go in the query string")
	}
	return route.handle(w, r)
}

func hasBody(r *http.Request) bool {
	if r.ContentLength >= 0 {
		return r.ContentLength > 0
	}
	_, err := io.ReadFull(r.Body, make([]byte, 1))
	return err != io.EOF
}

func (s *Server) healthz(w http.ResponseWriter, _ *http.Request) error {
	reply(w, plainText, []byte("ok\n"))
	return nil
}

func (s *Server) readyz(w http.ResponseWriter, r *http.Request) error {
	if err := s.service.Err(); err != nil {
		return err
	}
	return s.healthz(w, r)
}
