# alerts.test.yml has each alert firing and silent: promtool test rules alerts.test.yml
groups:
  - name: segline-flow
    rules:
      - alert: SeglineLineStalled
        expr: |
          max by (line) (segline_backlog_oldest_seconds) > 60
          unless sum by (line) (rate(segline_frames_total[2m])) > 0
        for: 30s
        labels: { severity: critical }
        annotations:
          summary: Frames of the line {{ $labels.line }} are waiting, and none has ended for 2 minutes.
          action: Ask /healthz of the feed and of a worker, which names what they wait for. Check that the store has room.

      - alert: SeglineQueueStalled
        expr: max(segline_queue_oldest_seconds{kind="archive"}) > 60 unless sum(rate(segline_frames_total[10m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: An archive's frames are in the queue, and no frame has ended for 10 minutes.
          action: Ask /healthz of a worker, which names what it waits for. Check that the store has room.

      - alert: SeglineFeedGone
        expr: max by (line) (max_over_time(segline_backlog_frames[1h])) unless max by (line) (segline_backlog_frames)
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The feed of the line {{ $labels.line }} has stopped answering.
          action: Read the end of its log and start it again. It takes up the frames that arrived meanwhile.

      - alert: SeglineBacklogGrowing
        expr: |
          max by (line) (deriv(segline_backlog_frames[5m])) > 0
          and max by (line) (segline_backlog_oldest_seconds) > 30
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Frames of the line {{ $labels.line }} arrive faster than they are segmented.
          action: Add workers if the pools are busy. If they are not, look for a slow read or publish in the time by stage.

      - alert: SeglineNoWorkers
        expr: max(segline_queue_workers) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: No worker is on the queue.
          action: Start "segline worker", of the producers' version and with their --redis and --queue.

      - alert: SeglineQueueUnseen
        expr: max(segline_queue_up) == 0 or max(up{job="monitor"}) == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: Redis or the monitor does not answer, so the queue is not watched.
          action: Start whichever is down. Producers send again what Redis has lost.

  - name: segline-results
    rules:
      - record: line:segline_segmented:increase10m
        expr: sum by (line) (increase(segline_criterion_count[10m]))

      # What is usual for a line is its own last three hours, up to the ten minutes that are judged.
      - record: line:segline_criterion:usual
        expr: |
          sum by (line) (increase(segline_criterion_sum[3h] offset 10m))
          / (sum by (line) (increase(segline_criterion_count[3h] offset 10m)) >= 100)

      - record: line:segline_salient_share:usual
        expr: |
          sum by (line) (increase(segline_salient_frames_total[3h] offset 10m))
          / (sum by (line) (increase(segline_criterion_count[3h] offset 10m)) >= 100)

      - record: line:segline_objects:increase10m
        expr: sum by (line) (increase(segline_objects_total[10m]))

      - record: line:segline_reject_share:usual
        expr: |
          sum by (line) (increase(segline_objects_total{verdict="reject"}[3h] offset 10m))
          / (sum by (line) (increase(segline_objects_total[3h] offset 10m)) >= 100)

      - alert: SeglineFramesFailing
        expr: |
          (sum by (line) (increase(segline_frames_total{status=~"failed|expired"}[10m])) >= 3)
          / sum by (line) (increase(segline_frames_total[10m])) > 0.02
        for: 1m
        labels: { severity: warning }
        annotations:
          summary: Over 2% of the frames of the line {{ $labels.line }} fail or expire.
          action: Open the run on the page, which groups them by cause. Mend that, then use "segline runs retry".

      - alert: SeglineCriterionFell
        expr: |
          sum by (line) (increase(segline_criterion_sum[10m])) / (line:segline_segmented:increase10m >= 20)
          < 0.8 * line:segline_criterion:usual
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: S on the line {{ $labels.line }} is over a fifth below its usual level.
          action: Look at the latest pictures on the page. Check the lamps, the lens, the focus and the white reference.

      # Four standard errors keep chance from firing it on a slow line, and three points keep trifles from it on a fast one.
      - alert: SeglineSalientRose
        expr: |
          sum by (line) (increase(segline_salient_frames_total[10m])) / (line:segline_segmented:increase10m >= 20)
          > line:segline_salient_share:usual + 0.03 + 4 * sqrt(
            line:segline_salient_share:usual * (1 - line:segline_salient_share:usual) / line:segline_segmented:increase10m
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More frames of the line {{ $labels.line }} have salient regions than usual.
          action: Sort the run by salient area on the page. A mark in the same place in every frame is dirt on the lens; else check the lot.

      # A line with no history yet, or one that has rejected most for hours, is held to a half instead.
      - alert: SeglineRejectRateHigh
        expr: |
          sum by (line) (increase(segline_objects_total{verdict="reject"}[10m])) / (line:segline_objects:increase10m >= 20)
          > (
            line:segline_reject_share:usual + 0.03 + 4 * sqrt(
              line:segline_reject_share:usual * (1 - line:segline_reject_share:usual) / line:segline_objects:increase10m
            ) < 0.5
            or 0 * line:segline_objects:increase10m + 0.5
          )
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: The line {{ $labels.line }} rejects {{ $value | humanizePercentage }} of its objects, which is more than usual or over a half.
          action: Look at the rejected frames on the page. If the goods are sound, check the lamps, the lens and the belt, or teach the model again.
