package dev.tufa.cluster.script;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.Engine;
import dev.tufa.adapter.engine.EngineConfig;
import dev.tufa.adapter.function.UserFunctions;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.plan.Section;
import dev.tufa.adapter.plan.Sections;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.adapter.session.Access;
import dev.tufa.adapter.session.Role;
import dev.tufa.adapter.session.Session;
import dev.tufa.connectors.catalog.Declared;
import dev.tufa.storage.job.JobPlan;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A script's objects, in an engine through which no row ever flows. It serves only to make the
 * pipelines, decoders and sinks that one machine would run.
 */
public final class ScriptCatalog implements AutoCloseable {
  /** Every change to a table thus comes before the first row. */
  private static final InstantSource BEFORE_ALL = InstantSource.fixed(Instant.EPOCH);

  private static final Access DEFINER = new Access("", Role.ADMIN, ScriptCatalog::sharedPath);

  /** The tasks of one process share a catalog, so that each rule is planned once. */
  private static final Map<UUID, ScriptCatalog> SHARED = new HashMap<>();

  private final Engine engine;
  private int users = 1;

  ScriptCatalog(Map<String, String> environment, @Nullable Path lib) {
    engine = Engine.open(EngineConfig.inMemory().withClock(BEFORE_ALL).withLib(lib));
    Declared.only(engine.catalog(), environment);
  }

  ClassLoader libraries() {
    return engine.catalog().surroundings().libraries();
  }

  void register(Map<String, String> functions, ClassLoader loader) {
    functions.forEach(
        (name, className) ->
            new UserFunctions.Entry(name, className, "eval").register(scope().functions(), loader));
  }

  /** The script's catalog in this process. Whoever asks for it closes it. */
  public static ScriptCatalog of(Script script) {
    synchronized (SHARED) {
      ScriptCatalog known = SHARED.get(script.id());
      if (known != null) {
        known.users++;
        return known;
      }
      ScriptCatalog catalog = new ScriptCatalog(script.environment(), null);
      try {
        // On a task's thread, this is Flink's loader for the jars that came with the job.
        catalog.register(script.functions(), Thread.currentThread().getContextClassLoader());
        script.steps().forEach(catalog::apply);
      } catch (RuntimeException e) {
        catalog.close();
        throw e;
      }
      SHARED.put(script.id(), catalog);
      return catalog;
    }
  }

  private static Path sharedPath(String written) {
    Path path = Path.of(written);
    if (!path.isAbsolute()) {
      throw new TufaException(
          ErrorCode.UNSUPPORTED,
          "The path '%s' is relative, and a sink may run on any worker. Give a full path in a folder that all workers share, or use HDFS."
              .formatted(written));
    }
    return path;
  }

  void apply(Script.Step step) {
    if (step instanceof Script.Rows rows) {
      StoredTable table = (StoredTable) listing(rows.table()).object();
      table.write(List.of(BatchCodec.decode(table.schema(), rows.encoded())), false);
    } else {
      run(((Script.Sql) step).text(), DEFINER);
    }
  }

  void run(String sql, Access access) {
    try (Session session = engine.session(access)) {
      session.execute(sql);
    }
  }

  public CatalogScope scope() {
    return engine.catalog().scope();
  }

  Listing listing(String name) {
    return scope().find(name).orElseThrow();
  }

  public Declared.Input source(String name) {
    return (Declared.Input) listing(name).object();
  }

  public Declared.Output sink(String name) {
    return (Declared.Output) listing(name).object();
  }

  public Derived rule(String name) {
    return (Derived) listing(name).object();
  }

  /** The columns of a stream or of a rule's output. */
  public Schema schema(String name) {
    return scope().relation(name).schema();
  }

  /** A new pipeline of a rule, with no state. */
  public JobPlan newPlan(String rule) {
    return requireNonNull(rule(rule).factory().create(new HashMap<>()));
  }

  public List<Section> sections(String rule) {
    return Sections.of(rule(rule).query().program(), newPlan(rule).pipeline());
  }

  @Override
  public void close() {
    synchronized (SHARED) {
      if (--users == 0) {
        SHARED.values().remove(this);
        engine.close();
      }
    }
  }
}
