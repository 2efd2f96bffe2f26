package dev.tufa.adapter.rule;

import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.DiscardedRows;
import dev.tufa.adapter.catalog.StorageOptions;
import dev.tufa.adapter.catalog.SystemTables;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.parse.WithClause;
import dev.tufa.adapter.relation.StreamRelation;
import dev.tufa.adapter.session.Result;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobOptions;
import dev.tufa.storage.job.JobStats;
import dev.tufa.storage.job.PipelineFactory;
import dev.tufa.storage.store.CatalogEntry;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.time.Timing;
import java.util.List;

/** A stream that a job makes from another: the output of a detector, an alert or the like. */
public class Derived implements CatalogObject {
  /** The options of {@link #options}. */
  public static final List<String> OPTIONS = StorageOptions.OF_JOBS;

  private final Store store;
  private final CatalogEntry entry;
  private final StreamRelation relation;
  private final RuleProgram query;
  private final List<String> keys;
  private final PipelineFactory factory;
  private final Job job;

  /** Starts the job. {@code keys} name the columns of the input that all its state is kept by. */
  public Derived(
      Store store,
      CatalogEntry entry,
      RuleProgram query,
      List<String> keys,
      PipelineFactory factory,
      JobOptions options) {
    this(store, entry, query, keys, factory);
    job.start(factory, StorageOptions.job(StorageOptions.altered(entry), options));
  }

  /** For a rule that starts its job in a way of its own. */
  protected Derived(
      Store store,
      CatalogEntry entry,
      RuleProgram query,
      List<String> keys,
      PipelineFactory factory) {
    this(store, entry, query, keys, factory, query.stream().timing().derived());
  }

  /** The same, with the timing of its own rows. */
  protected Derived(
      Store store,
      CatalogEntry entry,
      RuleProgram query,
      List<String> keys,
      PipelineFactory factory,
      Timing timing) {
    this.store = store;
    this.entry = entry;
    this.query = query;
    StreamRelation input = query.stream();
    this.keys = keys;
    this.factory = factory;
    relation =
        new StreamRelation(entry.definition().name(), store.log(entry), timing, input.plays());
    job = store.job(entry);
  }

  public static JobOptions options(WithClause options) {
    return StorageOptions.job(options, JobOptions.DEFAULT);
  }

  /** {@code SET (option = value, ...)} or {@code RESUME}. Either lets a stopped job go on. */
  @Override
  public Result.Updated alter(SqlReader reader) {
    JobOptions options = job.options();
    if (reader.accept("RESUME")) {
      reader.end();
    } else if (reader.isAt("SET")) {
      WithClause changes = StorageOptions.readSet(reader, OPTIONS);
      options = StorageOptions.job(changes, options);
      beforeChange(changes);
      StorageOptions.save(store, entry, changes);
    } else {
      throw reader.expected("SET or RESUME");
    }
    job.configure(options);
    return Result.Updated.NOTHING;
  }

  /** Sees the sound options of an ALTER ... SET before they take effect, and may refuse them. */
  protected void beforeChange(WithClause changes) {}

  @Override
  public final StreamRelation relation() {
    return relation;
  }

  /** The stream that the job reads. */
  public final StreamRelation input() {
    return query.stream();
  }

  /** The query that each of the factory's pipelines begins with. */
  public final RuleProgram query() {
    return query;
  }

  public final List<String> keys() {
    return keys;
  }

  public final PipelineFactory factory() {
    return factory;
  }

  public final Job job() {
    return job;
  }

  /** The job's figures, after every write so far unless it is far behind. */
  public final JobStats stats() {
    SystemTables.catchUp(store, job, System.nanoTime());
    JobStats all = job.stats();
    return all.withOutputCount(all.outputCount() - DiscardedRows.of(entry));
  }
}
