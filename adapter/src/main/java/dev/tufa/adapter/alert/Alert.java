package dev.tufa.adapter.alert;

import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.Companions;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Replacements;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.notice.Wording;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.rule.RuleFactory;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.storage.job.PipelineFactory;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.alert.OpenIncidents;
import dev.tufa.streaming.alert.Shelves;
import dev.tufa.streaming.time.Timing;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * An alert at work. Its job runs its SQL. A second job, in a companion entry, takes those rows past
 * the shelves into the log that sinks read.
 */
final class Alert extends Derived implements Incidents {
  private final Store store;
  private final RuleFactory rule;
  private final KeyConditions conditions;
  private final Job deliveries;
  private final TableWatch tables;
  private final Notifications notifications;
  private final Acknowledgements acknowledgements;
  private final InstantSource clock;

  static Alert open(
      Creation creation,
      CatalogEntry entry,
      RuleFactory rule,
      Notifications notifications,
      JobOptions options) {
    Store store = creation.catalog().store();
    StreamRelation rows =
        new StreamRelation(creation.name(), store.log(entry), Timing.DEFAULT, false);
    KeyConditions conditions =
        new KeyConditions(rows, rule.source().keyNames(), creation.scope().functions());
    // A kill may have come between a replacement and the command below, which does no harm twice.
    boolean isNewlyReplaced =
        creation.restoring()
            ? creation.properties().containsKey(Replacements.REPLACES)
                && !store.job(entry).hasSnapshot()
            : continuesOldRows(creation, rows);
    if (isNewlyReplaced) {
      // The new rule warms up silently, so it may differ from the old one on what is open.
      store.job(entry).command(IncidentControl.REPLACED);
    }
    PipelineFactory factory =
        facts -> {
          JobPlan plan = rule.create(facts);
          return plan == null ? null : IncidentControl.addTo(plan, rule.program(), conditions);
        };
    Alert alert =
        new Alert(creation.catalog(), entry, rule, notifications, factory, options, conditions);
    if (creation.restoring()) {
      alert.tables.check();
    }
    return alert;
  }

  private static boolean continuesOldRows(Creation creation, StreamRelation rows) {
    return creation
        .scope()
        .find(creation.name())
        .filter(
            old ->
                old.object().relation() instanceof StreamRelation kept && kept.log() == rows.log())
        .isPresent();
  }

  private Alert(
      Catalog catalog,
      CatalogEntry entry,
      RuleFactory rule,
      Notifications notifications,
      PipelineFactory factory,
      JobOptions options,
      KeyConditions conditions) {
    super(catalog.store(), entry, rule.program(), rule.source().keyNames(), factory, options);
    store = catalog.store();
    clock = catalog.surroundings().clock();
    this.rule = rule;
    this.conditions = conditions;
    this.notifications = notifications;
    CatalogEntry companion = Companions.of(store, entry);
    acknowledgements = new Acknowledgements(store, companion);
    deliveries = store.job(companion);
    deliveries.start(facts -> ShelfControl.newPlan(conditions), job().options());
    tables = new TableWatch(job(), rule.program().program());
  }

  @Override
  public void windUp() {
    LastClears.write(store, job(), deliveries, clock.millis());
  }

  @Override
  public boolean isOutdated() {
    return rule.keepsWholeDivision();
  }

  @Override
  public void dropped() {
    tables.close();
  }

  @Override
  public String explain() {
    stats(); // The origin may wait for the job to see a first row.
    return rule.source().shown(rule.program().sql());
  }

  @Override
  public StreamLog logForSinks() {
    return deliveries.output();
  }

  @Override
  public Wording wording() {
    return notifications.wording();
  }

  @Override
  public long repeatMillis() {
    return notifications.repeatMillis();
  }

  @Override
  public Result.Updated alter(SqlReader reader, Access access) {
    if (!reader.accept("ACKNOWLEDGE")) {
      return alter(reader);
    }
    Predicate<List<@Nullable Object>> picked = conditions.compile(conditions.read(reader));
    reader.end();
    List<@Nullable Object[]> raises = open().stream().map(Open::raise).toList();
    long count =
        acknowledgements.add(
            wording().notices(raises),
            i -> picked.test(keyOf(raises.get(i))),
            new Acknowledgement(
                access.user().isEmpty() ? "anonymous" : access.user(), clock.millis()));
    return new Result.Updated(
        count, count > 0 ? List.of() : List.of("No open incident was left to acknowledge."));
  }

  @Override
  public Result.Updated alter(SqlReader reader) {
    if (reader.accept("SHELVE")) {
      String condition = conditions.read(reader);
      reader.expect("FOR");
      long millis = Condition.positiveDuration(reader, "SHELVE ... FOR").millis();
      return run(reader, deliveries, ShelfControl.shelve(millis, condition));
    } else if (reader.accept("UNSHELVE")) {
      return run(reader, deliveries, ShelfControl.UNSHELVE);
    } else if (reader.accept("FORGET")) {
      if (!keys().isEmpty() && !reader.isAt("WHERE")) {
        throw reader.expected("WHERE and the keys to forget (WHERE TRUE for all)");
      }
      return run(reader, job(), IncidentControl.FORGET + conditions.read(reader));
    } else if (reader.isAt("SET") || reader.isAt("RESUME")) {
      Result.Updated result = super.alter(reader);
      deliveries.configure(job().options());
      return result;
    }
    throw reader.expected("ACKNOWLEDGE, SHELVE, UNSHELVE, FORGET, SET or RESUME");
  }

  private static Result.Updated run(SqlReader reader, Job target, String command) {
    reader.end();
    target.command(command);
    return Result.Updated.NOTHING;
  }

  long openCount() {
    return inspect(incidents -> incidents.state().keyCount());
  }

  /** A job that has stopped may have given up its state, but its incidents are still open. */
  private <T> T inspect(Function<OpenIncidents, T> reader) {
    return job()
        .inspect(plan -> reader.apply(((IncidentControl) plan.commands()).incidents))
        .orElseGet(() -> reader.apply(IncidentControl.published(relation().log())));
  }

  @Override
  public List<Open> open() {
    store.catchUp(deliveries.output(), () -> false);
    List<@Nullable Object[]> raises = inspect(OpenIncidents::raises);
    List<@Nullable Long> shelvedUntil =
        deliveries
            .inspect(plan -> until(raises, ((ShelfControl) plan.commands()).shelves()))
            .orElseGet(() -> until(raises, new Shelves(conditions::compile)));
    List<Notice> notices = acknowledgements.isEmpty() ? null : wording().notices(raises);
    List<Open> open = new ArrayList<>();
    for (int i = 0; i < raises.size(); i++) {
      @Nullable Object[] raise = raises.get(i).clone();
      raise[relation().schema().indexOf("severity")] = notifications.severity();
      open.add(
          new Open(
              raise,
              shelvedUntil.get(i),
              notices == null ? null : acknowledgements.of(notices.get(i))));
    }
    return open;
  }

  private List<@Nullable Long> until(List<@Nullable Object[]> raises, Shelves shelves) {
    return raises.stream().<@Nullable Long>map(raise -> shelves.until(keyOf(raise))).toList();
  }

  private List<@Nullable Object> keyOf(@Nullable Object[] row) {
    return Arrays.asList(row).subList(1, 1 + keys().size());
  }
}
