// /connect and /model.
import type { ProviderOffer } from "../../base/dialogue.ts";
import { asFailure } from "../../base/failure.ts";
import { t } from "../../base/language.ts";
import { type Choice, Field, Picker } from "./dialogs.ts";
import { amount } from "./rows.ts";
import type { Stage } from "./stage.ts";

interface Pick {
  offer: ProviderOffer;
  model: string;
}

function offersFor(stage: Stage, title: string): Promise<ProviderOffer[] | undefined> {
  return stage.wait(title, t("connect.looking"), stage.dialogue.providers());
}

function modelChoices({ state }: Stage, offer: ProviderOffer, group?: string): Choice<Pick>[] {
  return offer.models.map(({ id, window, note }) => ({
    value: { offer, model: id },
    label: group ? `${offer.name} ${id}` : id,
    note: [window && t("model.window", { size: amount(window) }), note].filter(Boolean).join(" · "),
    group,
    isCurrent: offer.name === state.provider && id === state.model,
  }));
}

function typedChoices(offers: ProviderOffer[], text: string, group?: string): Choice<Pick>[] {
  return /\s/.test(text) ? [] : offers.filter(({ models }) => !models.some(({ id }) => id === text))
    .map((offer) => ({
      value: { offer, model: text },
      label: t("model.typed", { model: text, provider: offer.name }),
      group,
    }));
}

async function use(stage: Stage, provider: string, model: string): Promise<void> {
  await stage.dialogue.setModel({ provider, model });
  stage.note(t("model.chosen", { provider, model }));
}

/** Asks for what the provider needs until the provider accepts it, and then gives `next`'s result. Esc steps back. */
async function connected(
  stage: Stage,
  { name: provider, needs, isReachable }: ProviderOffer,
  next: (offer: ProviderOffer) => Promise<boolean>,
): Promise<boolean> {
  const title = t("connect.to", { provider });
  const mayBeEmpty = needs === "address" || isReachable;
  const placeholder = t(needs === "address" ? "connect.keyOptional" : isReachable ? "connect.keyKept" : "connect.key");
  let address: string | undefined;
  let key: string | undefined;
  let problem: string | undefined;
  for (let asksAddress = needs === "address";;) {
    if (asksAddress) {
      address = await stage.show(new Field({ title, note: t("connect.address"), text: address, problem }));
      if (address === undefined) return false;
      [asksAddress, problem] = [false, undefined];
    }
    if (needs !== "nothing") {
      const accepts = (text: string): boolean => mayBeEmpty || text !== "";
      key = await stage.show(
        new Field({ title, note: t("connect.keyNote"), placeholder, problem, accepts, isHidden: true }),
      );
      if (key === undefined && needs === "key") return false;
      [asksAddress, problem] = [key === undefined, undefined];
      if (asksAddress) continue;
    }
    const checking = stage.dialogue.connect({ provider, address, key: key || undefined }).catch(asFailure);
    const result = await stage.wait(title, t("connect.checking", { provider }), checking);
    if (result instanceof Error) problem = result.message;
    else if (result && await next(result)) return true;
    if (needs !== "nothing") continue;
    if (problem) stage.note(problem, "error");
    return false;
  }
}

async function pickModelOf(stage: Stage, offer: ProviderOffer): Promise<boolean> {
  const pick = await stage.show(
    new Picker({
      title: t("connect.pickModel", { provider: offer.name }),
      note: t("model.asOfBuild"),
      choices: modelChoices(stage, offer),
      typed: (text) => typedChoices([offer], text),
    }),
  );
  if (pick) await use(stage, offer.name, pick.model);
  return Boolean(pick);
}

export async function connect(stage: Stage, argument: string): Promise<void> {
  const title = t("connect.title");
  const offers = await offersFor(stage, title);
  if (!offers) return;
  let named = offers.find(({ name }) => name === argument);
  // Anything else may be a key, so it is neither used nor repeated.
  if (argument && !named) stage.note(t("connect.noArgument"), "warning");
  const picker = new Picker({
    title,
    choices: offers.map((offer) => ({ value: offer, label: offer.name, note: offer.note })),
  });
  for (;; named = undefined) {
    const offer = named ?? await stage.show(picker);
    if (!offer || await connected(stage, offer, (checked) => pickModelOf(stage, checked))) return;
  }
}

export async function chooseModel(stage: Stage, argument: string): Promise<void> {
  const title = t("model.title");
  const offers = await offersFor(stage, title);
  if (!offers) return;
  const isCurrent = ({ name }: ProviderOffer): number => Number(name === stage.state.provider);
  const reachable = offers.filter(({ isReachable }) => isReachable).sort((a, b) => isCurrent(b) - isCurrent(a));
  const [first = "", ...rest] = argument.split(/\s+/);
  const named = rest.length === 1 ? reachable.find(({ name }) => name === first) : undefined;
  if (named) return await use(stage, named.name, rest[0]!);
  const listing = reachable.find(({ models }) => models.some(({ id }) => id === argument));
  if (listing) return await use(stage, listing.name, argument);
  const others = offers.filter(({ isReachable }) => !isReachable);
  // The provider in use has its key, and is only out of reach.
  const needsKey = (offer: ProviderOffer): boolean =>
    offer.needs === "key" && (!isCurrent(offer) || Boolean(stage.state.whyNotReady));
  const picker = new Picker({
    title,
    note: t("model.asOfBuild"),
    choices: [
      ...reachable.flatMap((offer) => modelChoices(stage, offer, t("model.reachable"))),
      ...others.filter(needsKey).flatMap((offer) => modelChoices(stage, offer, t("model.needsKey"))),
      ...others.filter((offer) => !needsKey(offer)).flatMap((offer) =>
        modelChoices(stage, offer, t("model.notReached"))
      ),
    ],
    typed: (text) => typedChoices(reachable.length > 0 ? reachable : others, text, t("model.other")),
    filter: argument,
  });
  for (;;) {
    const pick = await stage.show(picker);
    if (!pick) return;
    const choose = (): Promise<boolean> => use(stage, pick.offer.name, pick.model).then(() => true);
    if (await (pick.offer.isReachable ? choose() : connected(stage, pick.offer, choose))) return;
  }
}
