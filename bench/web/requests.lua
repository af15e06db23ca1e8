-- wrk's load for server.cs. Of ten requests, six fetch a product, two search and two place an order; one in 200 closes
-- its connection. At the end it prints its totals as a line of JSON, with latencies in microseconds.
local requests, sent = {}, 0

local function order(n, headers)
  headers["Content-Type"] = "application/json"
  local body = '{"customer":"Customer %d","lines":[{"productId":%d,"count":2},{"productId":7,"count":1}]}'
  return wrk.format("POST", "/orders", headers, body:format(n, n))
end

function init()
  for n = 0, 199 do
    if n % 10 < 6 then
      requests[n] = wrk.format("GET", "/products/" .. n)
    elseif n % 10 < 8 then
      requests[n] = wrk.format("GET", "/products?category=" .. (n % 2 == 0 and "books" or "toys") .. "&take=5")
    else
      requests[n] = order(n, n == 199 and { Connection = "close" } or {})
    end
  end
end

function request()
  sent = sent + 1
  return requests[sent % 200]
end

function done(summary, latency)
  local e = summary.errors
  print(string.format(
    '{"requests":%d,"microseconds":%d,"median":%d,"p99":%d,"worst":%d,' ..
    '"errors":{"connect":%d,"read":%d,"write":%d,"status":%d,"timeout":%d}}',
    summary.requests, summary.duration, latency:percentile(50), latency:percentile(99), latency.max,
    e.connect, e.read, e.write, e.status, e.timeout))
end
