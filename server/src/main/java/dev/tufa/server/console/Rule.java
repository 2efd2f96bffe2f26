package dev.tufa.server.console;

import dev.tufa.adapter.catalog.CatalogScope;
import dev.tufa.adapter.catalog.Listing;
import dev.tufa.adapter.notice.Incidents;
import dev.tufa.adapter.relation.Relation;
import dev.tufa.adapter.rule.Derived;
import dev.tufa.storage.log.StreamLog;
import dev.tufa.streaming.error.ErrorCode;
import dev.tufa.streaming.error.TufaException;
import java.util.List;
import java.util.Optional;

/**
 * A rule of any kind that has opened.
 *
 * @param source the stream, view or rule that it is ON
 */
record Rule(String name, String source, Derived derived) {
  static Optional<Rule> of(CatalogScope scope, Listing listing) {
    if (!(listing.object() instanceof Derived derived)) {
      return Optional.empty();
    }
    String source =
        listing.dependencies().stream()
            .flatMap(name -> scope.find(name).stream())
            .map(other -> other.object().relation())
            .filter(relation -> relation != null && Outline.isTimed(relation))
            .map(Relation::name)
            .findFirst()
            .orElse(derived.input().name());
    return Optional.of(new Rule(listing.name(), source, derived));
  }

  static List<Rule> all(CatalogScope scope) {
    return scope.listings().stream().flatMap(listing -> of(scope, listing).stream()).toList();
  }

  static List<Rule> on(CatalogScope scope, Relation source) {
    return all(scope).stream().filter(rule -> rule.source.equals(source.name())).toList();
  }

  static Rule named(CatalogScope scope, String name) {
    scope.relation(name); // Says why, if it is unknown or did not open.
    return scope
        .find(name)
        .flatMap(listing -> of(scope, listing))
        .orElseThrow(() -> new TufaException(ErrorCode.INVALID_QUERY, name + " is not a rule."));
  }

  boolean isAlert() {
    return derived instanceof Incidents;
  }

  Findings findings() {
    return new Findings(
        derived.relation().schema(), derived.relation().timeColumn(), derived.keys());
  }

  StreamLog log() {
    return derived.relation().log();
  }
}
