package dev.tufa.adapter.catalog;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.errorprone.annotations.FormatMethod;
import dev.tufa.storage.job.Job;
import dev.tufa.storage.job.JobStatus;
import dev.tufa.storage.log.Confluence;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.storage.store.Store;
import dev.tufa.streaming.batch.Schema;
import dev.tufa.streaming.error.TufaException;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The trouble of a rule that its own job cannot see: in what it reads, and in what follows it. */
final class RuleConcerns implements Supplier<@Nullable JobStatus> {
  private final Store store;
  private final Job job;
  private final @Nullable StreamLog logForSinks;
  private final Supplier<BitSet> tested;
  private final Supplier<Schema> input;

  private RuleConcerns(Store store, Job job, Listing rule, CatalogScope scope) {
    this.store = store;
    this.job = job;
    input =
        Suppliers.memoize(
            () ->
                scope.find(job.source().name()).isPresent()
                    ? scope.relation(job.source().name()).schema()
                    : job.source().schema());
    logForSinks = rule.object().logForSinks();
    tested = Suppliers.memoize(() -> TestedColumns.of(rule.entry().definition().ddl(), scope));
  }

  /** Does nothing for an object that is no rule. */
  static void attach(Store store, Listing listing, CatalogScope scope) {
    store
        .findJob(listing.entry())
        .ifPresent(job -> job.setConcern(new RuleConcerns(store, job, listing, scope)));
  }

  @Override
  public @Nullable JobStatus get() {
    Job deliveries = logForSinks == null ? null : store.writerOf(logForSinks);
    if (deliveries != null && deliveries != job && deliveries.failure() != null) {
      return new JobStatus(
          JobStatus.State.STOPPED, "Its rows do not reach sinks. " + deliveries.status().cause());
    }
    JobStatus before = troubleBefore(job.source());
    if (before != null || job.source().confluence() != null) {
      return before;
    }
    List<String> empty =
        job.emptyColumns().stream()
            .filter(column -> tested.get().get(column))
            .map(column -> input.get().column(column).name())
            .toList();
    return empty.isEmpty()
        ? null
        : degraded(
            "It has only ever seen NULL in %s of '%s'. Check the names in what is sent.",
            empty.stream().collect(joining("', '", "'", "'")), job.source().name());
  }

  private @Nullable JobStatus troubleBefore(StreamLog log) {
    Job writer = store.writerOf(log);
    Confluence confluence = log.confluence();
    if (writer != null) {
      return writer.failure() != null
          ? degraded("It gets no rows, because '%s' has stopped.", log.name())
          : troubleBefore(writer.source());
    } else if (confluence == null) {
      return null;
    }
    TufaException failure = confluence.failure();
    return failure != null
        ? degraded("It gets no rows. %s", failure.getMessage())
        : confluence.inputs().stream()
            .map(this::troubleBefore)
            .filter(Objects::nonNull)
            .findFirst()
            .orElse(null);
  }

  @FormatMethod
  private static JobStatus degraded(String cause, Object... names) {
    return new JobStatus(JobStatus.State.DEGRADED, String.format(cause, names));
  }
}
