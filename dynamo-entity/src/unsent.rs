//! Makes the compiler's answer to an `.await` with no `send` say so, in place of "remove the `.await`".

use std::{
    future::{Pending, pending},
    marker::PhantomData,
};

use crate::{BatchGet, BatchWrite, Delete, Get, Lookup, Put, Query, TransactGet, Transaction, Update};

/// Nothing implements it. It bounds a `PhantomData`, as a bound on `Self` would not be reported.
#[diagnostic::on_unimplemented(
    message = "this operation is not sent to any table",
    label = "write `.send(&table).await`"
)]
pub trait SentToATable {}

macro_rules! unsent {
    ($($type:ident<$($generic:tt),+>),+) => {$(
        #[doc(hidden)]
        impl<$($generic),+> IntoFuture for $type<$($generic),+>
        where
            PhantomData<Self>: SentToATable,
        {
            type Output = ();
            type IntoFuture = Pending<()>;

            fn into_future(self) -> Pending<()> {
                pending()
            }
        }
    )+};
}

unsent!(Get<T>, Lookup<E>, Query<T, S, M>, BatchGet<'a, T>, TransactGet<K>);
unsent!(Put<E, C>, Delete<E, C>, Update<E>, Transaction<S>, BatchWrite<'a, S>);
