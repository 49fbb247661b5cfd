/**
 * {@code pyferry tax}. A {@code Ladder} measures each {@code Job} on every {@code Rung}, and the {@code Report} of that
 * is drawn as text, a chart or a lesson. {@code Findings} and {@code Rules} word the lesson's claims from the figures.
 * docs/serialization-tax.md gives the method.
 */
@NullMarked
package dev.pyferry.cli.tax;

import org.jspecify.annotations.NullMarked;
