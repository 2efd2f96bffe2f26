package dev.tufa.connectors.catalog;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.Catalog;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.Reliance;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.notice.Notice;
import dev.tufa.adapter.relation.RowsRelation;
import dev.tufa.adapter.session.Role;
import dev.tufa.connectors.email.Email;
import dev.tufa.connectors.file.FileSink;
import dev.tufa.connectors.incident.AllAlerts;
import dev.tufa.connectors.incident.Journal;
import dev.tufa.connectors.jdbc.JdbcSink;
import dev.tufa.connectors.kafka.KafkaSink;
import dev.tufa.connectors.mqtt.MqttChannel;
import dev.tufa.connectors.notify.NotifyingSink;
import dev.tufa.connectors.sink.Sink;
import dev.tufa.connectors.sink.SinkRunner;
import dev.tufa.connectors.sink.SinkSetup;
import dev.tufa.connectors.sink.SinkType;
import dev.tufa.connectors.webhook.Webhook;
import dev.tufa.connectors.worker.Secrets;
import dev.tufa.connectors.worker.Worker;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.ServiceLoader;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** {@code CREATE SINK name FROM {stream | ALL ALERTS [WHERE ...]} WITH (type = ..., ...)}. */
public final class SinkKind implements ObjectKind {
  /** The property that tells what a saved position is for. */
  static final String TARGET = "target";

  private static final String START = "start";

  private final Map<String, String> environment;
  private final boolean starts;

  public SinkKind() {
    this(System.getenv(), true);
  }

  SinkKind(Map<String, String> environment, boolean starts) {
    this.environment = environment;
    this.starts = starts;
  }

  @Override
  public String keyword() {
    return "SINK";
  }

  @Override
  public Role role() {
    return Role.ADMIN;
  }

  @Override
  public Reliance reliance() {
    return Reliance.FIRST_COLUMNS;
  }

  @Override
  public Blueprint design(Creation creation) {
    Clause clause = Clause.readSink(creation);
    SinkInput input = SinkInput.of(clause, starts);
    return clause.blueprint(
        environment,
        (options, secrets) -> {
          SinkSetup setup = input.setup(clause, options);
          Sink sink = sink(setup);
          String start = options.findChoice(START, "earliest", "latest");
          options.refuseUnread();
          MqttSessions.refuseShared(clause, options, environment);
          if (starts) {
            return opener(clause, input, setup, sink, start, secrets);
          }
          return entry ->
              new Declared.Output(clause.streamName(), id -> sink(setup.withId(id)), secrets);
        });
  }

  private static Function<CatalogEntry, CatalogObject> opener(
      Clause clause,
      SinkInput input,
      SinkSetup setup,
      Sink sink,
      @Nullable String start,
      Secrets secrets) {
    boolean fromOldest = start == null ? sink.stores() : start.equals("earliest");
    Map<String, String> kept = clause.creation().properties();
    if (!clause.creation().restoring()) {
      sink.check();
      kept.put(TARGET, target(clause, sink));
      kept.put(START, Long.toString(startOffset(clause, input.log(), fromOldest)));
      if (input.subject() instanceof AllAlerts) {
        kept.put(Journal.PROPERTY, clause.id());
      }
    }
    return entry -> {
      AllAlerts all = input.subject() instanceof AllAlerts alerts ? alerts : null;
      StreamLog log =
          all == null ? requireNonNull(input.log()) : all.begin(clause.id(), fromOldest);
      SinkRunner runner =
          new SinkRunner(
              sink,
              clause.store(),
              entry,
              log,
              Objects.requireNonNullElse(input.layout(), log.layout()),
              requireNonNull(kept.get(TARGET)));
      long offset = all != null && !fromOldest ? log.endOffset() : Long.parseLong(kept.get(START));
      // A target that is mended by another address still gets what the old one did not take.
      runner.startIfNew(offset, start == null && !fromOldest);
      Worker gatherer = all == null ? null : new Worker("alerts of the " + clause, secrets);
      RunningSink opened =
          new RunningSink(
              new Running(clause, entry, runner, new Worker(clause.toString(), secrets)),
              sink,
              setup,
              gatherer);
      if (!clause.creation().restoring()) {
        opened.gather(alerts -> alerts.catchUp(null));
      }
      if (all != null && gatherer != null) {
        gatherer.start(() -> all.run(gatherer));
      }
      opened.running().start(false);
      return opened;
    };
  }

  static String target(Clause clause, Sink sink) {
    return Notice.digest(clause.id() + sink.identity());
  }

  private static long startOffset(Clause clause, @Nullable StreamLog log, boolean fromOldest) {
    if (log == null || fromOldest) {
      return 0;
    }
    clause.store().catchUp(log, () -> false);
    return log.endOffset();
  }

  private static Sink sink(SinkSetup setup) {
    for (SinkType type : ServiceLoader.load(SinkType.class, setup.libraries())) {
      if (type.name().equalsIgnoreCase(setup.options().required("type"))) {
        return type.create(setup);
      }
    }
    return switch (setup
        .options()
        .choice("type", "file", "jdbc", "kafka", "webhook", "email", "mqtt", "hdfs")) {
      case "file" -> new FileSink(setup);
      case "jdbc" -> new JdbcSink(setup);
      case "kafka" -> new KafkaSink(setup);
      case "webhook" -> Webhook.sink(setup);
      case "email" -> new NotifyingSink(setup, setup.subject(), new Email(setup));
      case "mqtt" -> new NotifyingSink(setup, setup.subject(), new MqttChannel(setup));
      default ->
          throw new TufaException(
              ErrorCode.UNSUPPORTED,
              "The HDFS sink is optional, and its jars are not in the lib folder. Build them with"
                  + " 'mvn -pl hdfs -am -Dquick -Dmaven.test.skip package', and start Tufa with --lib hdfs/target/lib.");
    };
  }

  /**
   * A new alert's backtest ends, for the sinks of all alerts, with the statement that made it. An
   * old one's rows reach them before they are dropped.
   */
  @Override
  public void changing(Catalog catalog, Listing listing) {
    if (listing.object() instanceof Incidents) {
      for (Listing each : catalog.scope().listings()) {
        if (each.object() instanceof RunningSink sink) {
          sink.gather(alerts -> alerts.catchUp(listing.name()));
        }
      }
    }
  }

  @Override
  public void restored(Catalog catalog) {
    Journal.sweep(catalog.store());
  }

  @Override
  public List<RowsRelation> systemTables(Catalog catalog) {
    return List.of(ConnectorTable.of(catalog));
  }
}
