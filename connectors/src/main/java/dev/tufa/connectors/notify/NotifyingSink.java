package dev.tufa.connectors.notify;

import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.connectors.incident.Subject;
import dev.tufa.connectors.incident.Told;
import dev.tufa.connectors.notify.Channel.Receiver;
import dev.tufa.connectors.sink.Progress;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.formats.text.Settings;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchBuilder;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells a {@link Channel} of each row, in order and at least once. Between the rows it tells of
 * open incidents that the receiver has not heard of, as when the sink is new, and reminds of those
 * that it has.
 */
public final class NotifyingSink implements Sink {
  /** Unless the option {@code repeat_every} says otherwise. */
  public static final long REFRESH_MILLIS = 20_000;

  private static final String GROUP_FOR = "group_for";
  private static final long USUAL_GROUP_MILLIS = 5_000;
  private static final int STORM_STRETCH = 12;
  private static final long LOOK_MILLIS = 500;

  /** How many rows a crash can make us send again, unless they were one message. */
  private static final int ROWS_PER_SAVE = 100;

  private final SinkSetup setup;
  private final Subject subject;
  private final Channel channel;
  private final Courier courier;
  private final Reminders reminders;
  private final boolean keepsTold;
  private final long repeatMillis;
  private final long groupMillis;

  /** It stays through retries, and tells two announcements of one incident apart. */
  private UUID turn = UUID.randomUUID();

  private volatile Told told = new Told("");

  public NotifyingSink(SinkSetup setup, Subject subject, Channel channel) {
    this.setup = setup;
    this.subject = subject;
    this.channel = channel;
    courier = new Courier(channel);
    keepsTold = subject.hasIncidents() && channel.receiver() != Receiver.ROWS;
    Settings options = setup.options();
    repeatMillis = repeatMillis(options);
    if (repeatMillis > 0 && !isForgetful() && !subject.knowsOpen()) {
      throw new TufaException(
          ErrorCode.INVALID_PARAMETER,
          "The option repeat_every needs a sink FROM an alert or FROM ALL ALERTS, and not on Flink.");
    }
    reminders = new Reminders(repeatMillis);
    groupMillis =
        channel.receiver() != Receiver.PEOPLE
            ? 0
            : Objects.requireNonNullElse(
                options.parsed(
                    GROUP_FOR,
                    "a duration such as 30 SECONDS, or 0",
                    text ->
                        WithClause.of(Map.of(GROUP_FOR, text))
                            .duration(GROUP_FOR)
                            .orElseThrow()
                            .millis()),
                USUAL_GROUP_MILLIS);
  }

  /** The option {@code repeat_every}, or 0. */
  public static long repeatMillis(Settings options) {
    return Objects.requireNonNullElse(
        options.parsed(Incidents.REPEAT_EVERY, Incidents.REPEAT_EXPECTED, Incidents::parseRepeat),
        0L);
  }

  private boolean isForgetful() {
    return channel.receiver() == Receiver.FORGETFUL;
  }

  @Override
  public String address() {
    return channel.address();
  }

  @Override
  public String identity() {
    return channel.identity();
  }

  @Override
  public boolean stores() {
    return false;
  }

  @Override
  public long paceMillis() {
    return 20;
  }

  @Override
  public String test(Batch sample) throws IOException, InterruptedException {
    Notice notice =
        subject
            .notices(sample)
            .get(0)
            .startingAt(setup.clock().millis())
            .withMessage("This is a test of the sink " + setup.name() + ". Nothing is wrong.");
    try {
      return channel.test(notice, setup.id() + "-" + UUID.randomUUID());
    } finally {
      channel.disconnect();
    }
  }

  @Override
  public void retire() throws IOException, InterruptedException {
    try {
      channel.withdraw(told.raises());
    } finally {
      channel.disconnect();
    }
  }

  @Override
  public Delivery connect(Progress progress) {
    told = new Told(progress.note());
    return new Connection(progress);
  }

  private final class Connection implements Delivery, Courier.Outcomes {
    private final Progress progress;
    private long nextLookNanos = System.nanoTime();
    private long nextRefreshNanos = System.nanoTime();
    private long[] offsets = {};
    private int rowsDone;
    private int unsaved;
    private long restMillis;

    Connection(Progress progress) {
      this.progress = progress;
    }

    @Override
    public void idle() throws IOException, InterruptedException {
      tell(new ArrayList<>(), new long[] {progress.offset()});
    }

    @Override
    public void deliver(Batch rows) throws IOException, InterruptedException {
      List<Courier.Item> items = new ArrayList<>();
      long[] ofRows = progress.offsets(rows.size());
      for (Notice notice : subject.notices(rows)) {
        int row = items.size();
        items.add(new Courier.Item(notice, setup.id() + "-" + ofRows[row], rows.row(row), true));
      }
      unsaved += rows.size() == 0 ? 1 : 0; // Deleted rows were passed.
      tell(items, ofRows);
    }

    private void tell(List<Courier.Item> items, long[] ofRows)
        throws IOException, InterruptedException {
      offsets = ofRows;
      rowsDone = 0;
      if (isForgetful() && System.nanoTime() - nextRefreshNanos >= 0) {
        channel.refresh(told.raises());
        nextRefreshNanos = after(repeatMillis > 0 ? repeatMillis : REFRESH_MILLIS);
      }
      if (System.nanoTime() - nextLookNanos >= 0) {
        items.addAll(0, lookAtOpenIncidents());
      }
      try {
        courier.carry(channel.receiver() == Receiver.INCIDENTS ? withEnds(items) : items, this);
      } finally {
        save();
      }
      turn = items.isEmpty() ? turn : UUID.randomUUID();
      // The longer a storm goes on, the fewer messages it makes.
      restMillis =
          items.isEmpty()
              ? 0
              : items.size() == 1 || restMillis == 0
                  ? groupMillis
                  : Math.min(2 * restMillis, STORM_STRETCH * groupMillis);
    }

    @Override
    public long restMillis() {
      return restMillis;
    }

    private List<Courier.Item> lookAtOpenIncidents() {
      boolean reminds = !isForgetful() && (repeatMillis > 0 || subject.asksForReminders());
      if (!keepsTold && !reminds) {
        nextLookNanos = after(LOOK_MILLIS);
        return List.of();
      }
      long start = System.nanoTime();
      long now = setup.clock().millis();
      List<Subject.Standing> open = subject.open(offsets[rowsDone]).orElse(List.of());
      List<Courier.Item> items = new ArrayList<>();
      for (Subject.Standing incident : open) {
        Notice raise = incident.raise();
        if (incident.held()) {
          continue;
        }
        if (keepsTold && !told.has(raise)) {
          items.add(between(raise, raise.severity() + " " + turn, incident.row()));
        } else if (reminds && reminders.isDue(incident, now)) {
          Notice reminder = raise.withState(Notice.State.REMINDER);
          items.add(between(reminder, reminders.turn(raise), incident.row()));
        }
      }
      // Looking takes a small part of the time, however much is open.
      long tookMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
      nextLookNanos = after(LOOK_MILLIS + open.size() / 2 + 4 * tookMillis);
      return items;
    }

    /**
     * A service changes nothing of an incident that it has, so another severity ends that first.
     */
    private List<Courier.Item> withEnds(List<Courier.Item> items) {
      Map<String, Notice> latest = new HashMap<>();
      List<Courier.Item> all = new ArrayList<>();
      for (Courier.Item item : items) {
        Notice notice = item.notice();
        if (notice.state() == Notice.State.RAISED || notice.state() == Notice.State.CLEARED) {
          Notice before = latest.put(notice.id(), notice);
          before = before == null ? told.find(notice) : before;
          if (before != null
              && before.state() == Notice.State.RAISED
              && notice.state() == Notice.State.RAISED
              && !Objects.equals(before.severity(), notice.severity())) {
            all.add(
                between(before.ended(setup.clock().millis(), "replaced"), item.id(), item.row()));
          }
        }
        all.add(item);
      }
      return all;
    }

    private Courier.Item between(Notice notice, String occasion, @Nullable Object[] row) {
      String id = setup.id() + "-" + Notice.digest(notice.incidentId() + occasion);
      return new Courier.Item(notice, id, row, false);
    }

    @Override
    public void rejected(Courier.Item item, String cause) {
      BatchBuilder row = new BatchBuilder(setup.schema());
      row.addRow(item.row());
      progress.reject(row.build(), 0, cause);
    }

    @Override
    public void finished(List<Courier.Item> message) {
      for (Courier.Item item : message) {
        rowsDone += item.isInLog() ? 1 : 0;
        if (keepsTold) {
          told.add(item.notice());
        }
        if (subject.knowsOpen()) {
          reminders.sent(item.notice(), setup.clock().millis());
        }
      }
      unsaved += message.size();
      if (unsaved >= ROWS_PER_SAVE || channel.receiver() == Receiver.PEOPLE) {
        save();
      }
    }

    private void save() {
      if (unsaved > 0) {
        progress.save(offsets[rowsDone], told.text());
        unsaved = 0;
      }
    }

    @Override
    public void close() {
      channel.disconnect();
    }
  }

  private static long after(long millis) {
    return System.nanoTime() + Math.min(TimeUnit.MILLISECONDS.toNanos(millis), Long.MAX_VALUE / 4);
  }
}
