package dev.tufa.cluster.script;

import static java.util.Objects.requireNonNull;

import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.engine.CreateAs;
import dev.tufa.adapter.function.UserFunctions;
import dev.tufa.adapter.objects.StoredTable;
import dev.tufa.adapter.parse.Scripts;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.SqlText;
import dev.tufa.adapter.session.Access;
import dev.tufa.streaming.batch.Batch;
import dev.tufa.streaming.batch.BatchCodec;
import dev.tufa.streaming.operator.Step;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Runs a script where it is submitted, to check it and to note what the workers must repeat. */
public final class ScriptReader implements AutoCloseable {
  private final Map<String, String> functions = new TreeMap<>();
  private final Map<String, String> environment;
  private final ScriptCatalog catalog;
  private final List<Script.Step> steps = new ArrayList<>();

  /** By a table's entry, the last of its changes that the steps hold. */
  private final Map<Long, Long> noted = new HashMap<>();

  public ScriptReader(
      List<UserFunctions.Entry> functions, Map<String, String> environment, @Nullable Path lib) {
    functions.forEach(function -> this.functions.put(function.name(), function.className()));
    this.environment = environment;
    catalog = new ScriptCatalog(environment, lib);
    catalog.register(this.functions, catalog.libraries());
  }

  public void read(String script) {
    Scripts.runEach(script, this::run);
  }

  /** Gives rejected and late rows a sink with these options. */
  public void sendRejectedTo(String options) {
    run(
        "CREATE STREAM %s (arrived TIMESTAMP, name VARCHAR, kind VARCHAR, content VARCHAR, cause VARCHAR)"
            .formatted(Script.REJECTED));
    run("CREATE SINK %1$s_rows FROM %1$s WITH (%2$s)".formatted(Script.REJECTED, options));
  }

  private void run(String sql) {
    Refusals.checkStatement(sql, catalog.scope());
    SqlReader reader = new SqlReader(sql);
    CreateAs filled = reader.isAt("CREATE") ? CreateAs.read(sql).orElse(null) : null;
    if (filled != null) {
      fill(filled, sql);
    } else if (reader.isAt("CREATE") || reader.isAt("DROP")) {
      noteTables(); // A forecast or a pattern copies a table as it is now.
      Script.Step step = new Script.Sql(sql);
      catalog.apply(step);
      steps.add(step);
    } else {
      catalog.run(sql, Access.OWNER);
    }
  }

  /** The workers make the table empty, and get its rows as they do any other's. */
  private void fill(CreateAs statement, String sql) {
    if (statement.keyword().equals("STREAM")) {
      throw Refusals.rowsFor(statement.name());
    }
    boolean isNew = catalog.scope().find(statement.name()).isEmpty();
    catalog.run(sql, Access.OWNER);
    if (isNew) {
      steps.add(new Script.Sql(catalog.listing(statement.name()).entry().definition().ddl()));
    }
  }

  private void noteTables() {
    for (Listing listing : catalog.scope().listings()) {
      if (listing.object() instanceof StoredTable table && table.latestChange() != Step.NO_CLOCK) {
        Long before = noted.put(listing.entry().id(), table.latestChange());
        if (before == null || before != table.latestChange()) {
          if (before != null) {
            steps.add(new Script.Sql("DELETE FROM " + SqlText.name(listing.name())));
          }
          Batch rows = requireNonNull(table.relation().rows().get().next());
          steps.add(new Script.Rows(listing.name(), BatchCodec.encode(table.schema(), rows)));
        }
      }
    }
  }

  /** The job for all that has been read, with this many workers for each rule that has a key. */
  public Layout layOut(int parallelism) {
    noteTables();
    Refusals.checkObjects(catalog.scope());
    Map<String, String> named = new TreeMap<>(environment);
    named.keySet().removeIf(variable -> !mentions("${" + variable + "}"));
    Script script = new Script(UUID.randomUUID(), List.copyOf(steps), functions, named);
    return new Layout(script, catalog, parallelism);
  }

  private boolean mentions(String text) {
    return steps.stream()
        .anyMatch(step -> step instanceof Script.Sql sql && sql.text().contains(text));
  }

  @Override
  public void close() {
    catalog.close();
  }
}
