# GREETING changes at the upgrade, to show which text a message was made from.
timezone: Asia/Tokyo
publicUrl: https://promo.shop.example
sender: { name: Example Shop, address: "1-1 Chiyoda, Tokyo", contact: help@shop.example }
frequencyCap: { campaigns: 2, per: 7d }
apiKeys:
  - { name: aiko, key: admin-key-for-tests, role: admin }
  - { name: board, key: viewer-key-for-tests, role: viewer }
channels:
  push:
    type: webhook
    url: ${PROVIDERS}/push
    dedupesFor: 24h
    retry: &in-an-hour { minBackoff: 1h, maxBackoff: 1h }
  app: { type: webhook, url: "${PROVIDERS}/app", retry: *in-an-hour }
  locked: { type: webhook, url: "${PROVIDERS}/locked" }
  resend:
    type: resend
    baseUrl: ${PROVIDERS}/resend
    apiKey: re_test
    webhookSecret: whsec_dXBncmFkZS10ZXN0cy1vbmx5LXNlY3JldA==
    from: Example Shop <news@shop.example>
    rate: 500/s
    retry: *in-an-hour
  twilio:
    type: twilio
    baseUrl: ${PROVIDERS}/twilio
    accountSid: AC00000000000000000000000000000000
    authToken: test-token
    from: "+15005550001"
    maxSegments: 5
    retry: *in-an-hour
  line: { type: line, baseUrl: "${PROVIDERS}/line", accessToken: test-token, retry: *in-an-hour }
  fcm: { type: fcm, baseUrl: "${PROVIDERS}/fcm", projectId: example-shop, accessToken: test-token }
  slack: { type: slack, url: "${PROVIDERS}/slack", rate: 500/s }
  smtp: { type: smtp, url: "${SMTP_URL}", from: "Example Shop <news@shop.example>" }
campaigns:
  birthday:
    once: year
    coupon:
      currency: JPY
      amount: { by: rank, values: { gold: 1000 }, default: 300 }
      minSpend: 2000
      validFor: 30d
      budget: 100000
    messages:
      - {
          channel: push,
          title: お誕生日,
          body: &text "${GREETING} {{ member_id }} {{ name }} {{ coupon.code }}",
        }
      - { channel: resend, subject: お誕生日おめでとう, body: *text }
      - { channel: twilio, body: *text }
      - { channel: line, body: *text }
  sale:
    once: month
    startAt: 2026-10-05 12:00
    coupon: { currency: JPY, percent: 10, amount: 2000, validUntil: 2026-10-31 }
    messages:
      - channel: app
        payload:
          user: "{{ member_id }}"
          greeting: ${GREETING} {{ name }}
          reward: { code: "{{ coupon.code }}", most: "{{ coupon.amount }}" }
          stop: "{{ unsubscribe_url }}"
      - channel: smtp
        subject: "{{ name }}様へのセール"
        body: *text
        html: "<p>{{ name }}: {{ coupon.amount | money }}, {{ coupon.expires_at | date: '%Y年%-m月%-d日 %H:%M' }}</p>"
      - { channel: twilio, body: *text, fallback: [{ channel: fcm, title: Sale, body: *text }] }
      - { channel: slack, body: *text }
  experiment:
    once: ever
    holdout: 30%
    variants: [{ name: fixed }, { name: share, percent: 5, amount: 900 }]
    coupon: &coupon { currency: JPY, amount: 500, validFor: 10d }
    messages: &push [{ channel: push, body: *text }]
  paused: { once: ever, coupon: *coupon, messages: *push }
  cancelled: { once: ever, coupon: *coupon, messages: *push }
  previewed: { once: ever, coupon: *coupon, messages: *push }
  interrupted: { once: ever, coupon: *coupon, messages: *push }
  imported: { once: ever, coupon: *coupon, messages: *push }
  held: { once: ever, coupon: *coupon, messages: [{ channel: locked, body: *text }] }
  welcome: { once: event, coupon: { currency: USD, amount: 500, codeFrom: code }, messages: *push }
  reminder: { once: ever, reminds: { campaign: imported, expiringWithin: 30d }, messages: *push }
  scheduled:
    once: event
    audience: scheduled.csv
    schedule: "0 9,12 * * *"
    coupon: *coupon
    messages: *push
