package dev.tufa.adapter.objects;

import dev.tufa.adapter.analysis.Analysis;
import dev.tufa.adapter.catalog.Blueprint;
import dev.tufa.adapter.catalog.CatalogObject;
import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Creation;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.catalog.ObjectKind;
import dev.tufa.adapter.catalog.Reliance;
import dev.tufa.adapter.parse.SqlReader;
import dev.tufa.adapter.plan.Planner;
import dev.tufa.adapter.relation.ViewRelation;

/** {@code CREATE VIEW name [(column, ...)] AS query}. */
public final class ViewKind implements ObjectKind {
  private record View(ViewRelation relation) implements CatalogObject {}

  @Override
  public String keyword() {
    return "VIEW";
  }

  @Override
  public Blueprint design(Creation creation) {
    ViewQuery view = ViewQuery.read(creation, ViewQuery.readNames(creation.reader()));
    Analysis analysis = view.analysis();
    int time = view.timeColumn();
    if (analysis.live() && !creation.restoring()) {
      // Whoever reads a view chooses between history and live. STREAM asks that both be possible.
      Planner.plan(analysis.rel(), analysis.columns(), Planner.Purpose.LIVE);
    }
    return new Blueprint(
        null,
        analysis.dependencies(),
        entry ->
            new View(new ViewRelation(creation.name(), view.columns(), time, view.query().text())));
  }

  @Override
  public Reliance reliance() {
    return Reliance.TEXT;
  }

  @Override
  public boolean isReplacedInPlace(Listing old, CatalogScope scope) {
    return !scope.dependants(old.name()).isEmpty();
  }

  /** So that a set-up script can run again, though rules read the view. */
  @Override
  public boolean isUnchanged(Listing old, SqlReader stored, SqlReader next) {
    return old.object() instanceof View && stored.rest().equals(next.rest());
  }
}
